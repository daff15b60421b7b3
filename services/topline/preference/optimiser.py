"""Proposing the next round: the acquisition function, maximised over a pool of decoded melodies."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import torch
from botorch.acquisition.analytic import LogExpectedImprovement, UpperConfidenceBound

from topline.music.guard import COPY_RUN, CopyIndex
from topline.music.search import Exploration
from topline.preference.choice_gp import ChoiceGP, as_if_heard
from topline.preference.grid import Floats, Grids, notes_of
from topline.preference.history import History
from topline.preference.ideal import Choices, drawn, evidence
from topline.preference.likeness import AUDIBLE, audible_gaps, variety
from topline.preference.networks import shipped
from topline.preference.space import Frame, Melodies, Space
from topline.store.shipped import shipped_copy_index

LIKELIEST, ANYWHERE, LOCAL = 192, 64, 80  # melodies in the pool
GUESSES = 48
STRIDE = 0.08  # of a side of the cube: a usual step from a good point to a local one


class Stop(NamedTuple):
    """A setting of the slider. Its distances are between melodies, as `likeness` measures them.

    With β alone, candidates grow too alike for a listener to tell which is better.
    """

    beta: float | None  # of GP-UCB; None is expected improvement
    least: float = AUDIBLE  # between any two candidates
    share: float = 0.0  # the same, as a share of the distance between guesses at the ideal
    reach: float = np.inf  # the most from the favourite


STOPS: Mapping[Exploration, Stop] = {
    0: Stop(0.0, AUDIBLE, 0.2, reach=1.8),
    1: Stop(0.01, 0.6, 0.4, reach=2.6),
    2: Stop(0.04, 0.8, 0.55, reach=3.6),
    3: Stop(0.16, 1.1, 0.7),
    4: Stop(0.64, 1.8, 0.8),
    5: Stop(2.56, 3.0, 0.9),
    "auto": Stop(None, AUDIBLE, 0.7),
}


class Optimiser(NamedTuple):
    """One search. The same seed and history give the same round in any process."""

    space: Space
    guard: CopyIndex
    seed: int

    def first_round(self) -> Melodies:
        """Four random melodies, no two alike."""
        points = np.random.default_rng(self.seed).random((64, self.space.frame.dimensions))
        pool = self.space.decode(points)
        order = -np.arange(len(points)) / len(points)
        return self._batch(pool, 4, self.space.variety / 2, np.zeros(len(points)), lambda _: order)

    def next_round(self, history: History, stop: Stop) -> Melodies:
        """The three melodies that join the favourite."""
        return self._proposer(history)(stop)[1]

    def varieties(self, history: History) -> dict[str, float]:
        """How varied each stop would make the round after the last, if its first candidate won."""
        propose, usual = self._proposer(history.answered(0)), self.space.variety
        rounds = {name: propose(stop) for name, stop in STOPS.items()}
        return {
            str(name): min(1.0, round(variety(np.vstack([favourite, new.sounds])) / usual, 3))
            for name, (favourite, new) in rounds.items()
        }

    def _proposer(self, history: History) -> Callable[[Stop], tuple[Floats, Melodies]]:
        """Fit the model once, for any number of stops."""
        choices = history.choices()
        favourite = history.melodies.at([int(choices.options[-1, 0])])
        pool, log_weights = self._pool(history, choices, favourite)
        ideals = pool.sounds[drawn(log_weights, GUESSES)]
        model = ChoiceGP(choices, ideals)
        embedded, doubt = model.embed(pool.sounds), variety(ideals)
        gaps = audible_gaps(pool.sounds, favourite.sounds[0])
        heard = set(history.melodies.keys)
        heard_before = np.array([key in heard for key in pool.keys])

        def propose(stop: Stop) -> tuple[Floats, Melodies]:
            acquisition = (
                LogExpectedImprovement(model, model.best_shown)
                if stop.beta is None
                else UpperConfidenceBound(model, stop.beta)
            )
            beliefs = [embedded]

            def values(taken: list[int]) -> Floats:
                if taken:
                    beliefs.append(as_if_heard(beliefs[-1], taken[-1]))
                with torch.inference_mode():
                    found: Floats = acquisition(beliefs[-1][:, None]).numpy()
                return np.maximum(found, -100)

            least = max(stop.least, stop.share * doubt)
            too_far = np.maximum(gaps - max(stop.reach, 1.5 * least), 0)
            faults = 1e6 * heard_before + 1e3 * too_far + _crowding(gaps, least)
            return favourite.sounds, self._batch(pool, 3, least, faults, values)

        return propose

    def _pool(
        self, history: History, choices: Choices, favourite: Melodies
    ) -> tuple[Melodies, Floats]:
        """Melodies worth offering, each with the log probability that it is the user's ideal."""
        random = np.random.default_rng([self.seed, len(history.answers)])
        atlas = self.space.atlas
        support = evidence(choices, atlas.sounds)
        ranked = np.argsort(-support, kind="stable")
        random.shuffle(ranked[LIKELIEST:])
        rows = ranked[: LIKELIEST + ANYWHERE]
        centres = np.vstack(
            [favourite.points.repeat(LOCAL // 2, 0), atlas.points[drawn(support, LOCAL // 2)]]
        )
        strides = STRIDE * np.exp(random.uniform(-1, 0.5, (LOCAL, 1)))
        points = (centres + strides * random.normal(size=centres.shape)).clip(0, 1)
        local = self.space.decode(points, history.last_edit())
        # Local points crowd a small part of the space, so each stands for less of it.
        log_weights = np.concatenate([support[rows], evidence(choices, local.sounds) - 1])
        return atlas.at(rows).joined(local), log_weights

    def _batch(
        self,
        pool: Melodies,
        count: int,
        least: float,
        faults: Floats,
        values: Callable[[list[int]], Floats],
    ) -> Melodies:
        """The best melodies, one after another. Where all have faults, the least faulty."""
        taken: list[int] = []
        for _ in range(count):
            ranked = np.argsort(faults - values(taken), kind="stable")
            taken.append(next(int(row) for row in ranked if not self._is_copy(pool.grids[row])))
            faults = faults + _crowding(audible_gaps(pool.sounds, pool.sounds[taken[-1]]), least)
        return pool.at(taken)

    def _is_copy(self, grid: Grids) -> bool:
        """A run that the guard forbids in a song, or a whole phrase of a training song."""
        notes = notes_of(grid)
        return self.guard.longest_match(notes) >= min(COPY_RUN, len(notes))


def shipped_optimiser(frame: Frame, seed: int = 0) -> Optimiser:
    return Optimiser(Space(shipped(), frame), CopyIndex(shipped_copy_index()), seed)


def _crowding(gaps: Floats, least: float) -> Floats:
    return 1e9 * (gaps < AUDIBLE) + 1e4 * np.maximum(least - gaps, 0)
