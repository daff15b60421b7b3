"""The paper's five conditions, and random search."""

import numpy as np

from topline.preference.history import History
from topline.preference.optimiser import STOPS, Optimiser, Stop
from topline.preference.simulation.trial import Method
from topline.preference.space import Melodies

# The paper's rule is on the scale of its own distance. Its top threshold, beyond which a melody is
# plainly not the one, becomes the mean distance between two random melodies of the shipped space.
THRESHOLDS = np.array([10, 100, 300, 700, 1500]) * 920 / 1500


def at_stop(stop: Stop) -> Method:
    return lambda optimiser, history, _far: optimiser.next_round(history, stop)


def adaptive(optimiser: Optimiser, history: History, far: float) -> Melodies:
    return optimiser.next_round(history, list(STOPS.values())[np.searchsorted(THRESHOLDS, far)])


def random_search(optimiser: Optimiser, history: History, _far: float) -> Melodies:
    random = np.random.default_rng([optimiser.seed, len(history.answers), 3])
    return optimiser.space.decode(random.random((3, optimiser.space.frame.dimensions)))


CONDITIONS: dict[str, Method] = {
    "Automatic": at_stop(STOPS["auto"]),
    "Exploration": at_stop(STOPS[5]),
    "Intermediate": at_stop(STOPS[3]),
    "Exploitation": at_stop(STOPS[0]),
    "Adaptive": adaptive,
    "Random": random_search,
}
# The slider also keeps candidates apart. These leave that out, to show what β does by itself.
BETA_ALONE: dict[str, Method] = {f"Beta-{beta:g}": at_stop(Stop(beta)) for beta in (0, 0.16, 2.56)}
