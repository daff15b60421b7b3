"""The melody that the user has in mind, as a weighted set of guesses.

Someone who has melody t in mind likes x by -log(NEAR + |x - t|) / NOISE: Coombs' ideal point, on a
logarithmic scale because a difference is harder to hear between two melodies that are both far off.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topline.preference.grid import Floats
from topline.preference.likeness import distances

NEAR, NOISE = 2.0, 0.08
LAPSE = 0.02  # the share of choices made at random, so that one slip rules nothing out
MEMORY = 0.98  # a choice's weight after each later one, since people change their minds


class Choices(NamedTuple):
    sounds: Floats  # (melodies, ·): all that were shown or written
    options: NDArray[np.int64]  # (choices, 4): rows of `sounds`, the preferred one first
    written: Floats  # (melodies,): for a user's edit, how strongly it still marks the ideal

    @property
    def weights(self) -> Floats:
        return MEMORY ** np.arange(len(self.options) - 1.0, -1, -1)


def liking(sounds: Floats, ideals: Floats) -> NDArray[np.float32]:
    """(sounds, ideals), in nats."""
    apart = distances(sounds.astype(np.float32), ideals.astype(np.float32))
    utility: NDArray[np.float32] = np.log1p(apart / NEAR) / -NOISE
    return utility


def evidence(choices: Choices, ideals: Floats) -> Floats:
    """The log likelihood of the choices under each ideal."""
    utility = liking(choices.sounds, ideals)
    appeal = np.exp(utility)
    first, second, third, fourth = (appeal[rows] for rows in choices.options.T)
    chance = first / (first + second + third + fourth)
    chosen = choices.weights.astype(np.float32) @ np.log(LAPSE / 4 + (1 - LAPSE) * chance)
    total: Floats = chosen + choices.written.astype(np.float32) @ utility
    return total.astype(float)


def drawn(log_weights: Floats, count: int) -> NDArray[np.int64]:
    """Systematic resampling, which needs no random numbers."""
    shares = np.exp(log_weights - log_weights.max()).cumsum()
    return np.searchsorted(shares, (np.arange(count) + 0.5) / count * shares[-1])
