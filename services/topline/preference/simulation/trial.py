"""One simulated search: a chooser who has a melody in mind, against one way of proposing."""

from collections.abc import Callable, Iterable
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from scipy.spatial.distance import cdist, pdist

from topline.preference.grid import Floats, Grids, octaves_to, transposed
from topline.preference.history import History
from topline.preference.optimiser import Optimiser
from topline.preference.simulation.distance import divergence
from topline.preference.space import Melodies, Space

NOISY = 2.0  # the scale of the Gumbel noise on a noisy chooser's root of the distance

# Gives three new melodies. The simulated user's own sense of the distance left is for Adaptive.
Method = Callable[[Optimiser, History, float], Melodies]
Ear = Callable[[Melodies, Melodies], Floats]


def by_soft_dtw(shown: Melodies, target: Melodies) -> Floats:
    return np.array([divergence(grid, target.grids[0]) for grid in shown.grids])


def by_point(shown: Melodies, target: Melodies) -> Floats:
    """Hears only the search space, which is all that a GP on its coordinates assumes."""
    squares: Floats = 1000 * cdist(shown.points, target.points, "sqeuclidean")[:, 0]
    return squares


EARS: dict[str, Ear] = {"soft-dtw": by_soft_dtw, "point": by_point}


class Chooser(NamedTuple):
    noise: float = 0.0
    ear: Ear = by_soft_dtw


class Course(NamedTuple):
    """Each is (rounds,), or (trials, rounds). The first two are Figure 3, the next two Figure 4."""

    distance: Floats  # of the chosen melody from the target, by the chooser's ear
    point_distance: Floats
    variety: Floats  # mean soft-DTW between two candidates
    point_variety: Floats
    mistaken: Floats  # 1 where the choice was not the nearest candidate


def seeds_of(split: Literal["validation", "test"], trials: int) -> range:
    first = {"validation": 0, "test": 1_000_000}[split]
    return range(first, first + trials)


def target_in(space: Space, seed: int, real: Grids | None = None) -> Melodies:
    """A random point of the space, as in the paper, or one of some `real` phrases."""
    random = np.random.default_rng([seed, 1, 1])
    if real is None:
        return space.decode(random.random((1, space.frame.dimensions)))
    grid = real[random.integers(len(real), size=1)]
    grid = transposed(grid, octaves_to(grid, sum(space.frame.voice) / 2))
    return Melodies.of(space.encode(grid), grid)


def play(
    optimiser: Optimiser, method: Method, chooser: Chooser, target: Melodies, rounds: int
) -> tuple[Course, History]:
    random = np.random.default_rng([optimiser.seed, 2, 2])
    shown = optimiser.first_round()
    history, course = History(shown), []
    for number in range(1, rounds + 1):
        far = chooser.ear(shown, target)
        place = int(np.argmax(chooser.noise * random.gumbel(size=4) - np.sqrt(far.clip(0))))
        course.append(
            (
                far[place],
                np.linalg.norm(shown.points[place] - target.points[0]),
                np.mean([divergence(a, b) for a, b in combinations(shown.grids, 2)]),
                pdist(shown.points).mean(),
                far[place] > far.min(),
            )
        )
        history = history.answered(place)
        if number < rounds:
            new = method(optimiser, history, float(far[place]))
            shown, history = shown.at([place]).joined(new), history.showing(new)
    return Course(*np.array(course).T), history


def play_many(
    optimiser: Optimiser,
    method: Method,
    chooser: Chooser,
    seeds: Iterable[int],
    rounds: int,
    real: Grids | None = None,
    processes: int = 1,
) -> Course:
    """With the same seeds, every method meets the same targets, first rounds and noise."""
    space = optimiser.space
    _ = space.variety  # decoded here once, and not in each process

    def course(seed: int) -> Course:
        target = target_in(space, seed, real)
        return play(optimiser._replace(seed=seed), method, chooser, target, rounds)[0]

    courses = Parallel(processes, inner_max_num_threads=1, backend="loky")(
        map(delayed(course), seeds)
    )
    return Course(*np.stack(courses, 1))
