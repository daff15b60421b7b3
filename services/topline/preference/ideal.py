"""The melody that the user has in mind, as a weighted set of guesses.

Someone who has melody t in mind likes x by -KEENNESS log(1 + |x - t| / NEAR). This is Coombs'
ideal point, on a logarithmic scale because two melodies that are both far off are harder to rank.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from topline.preference.grid import Floats
from topline.preference.likeness import distances

NEAR, KEENNESS = 2.0, 12
LAPSE = 0.02  # the share of choices made at random, so that one slip rules nothing out
MEMORY = 0.99  # a choice's weight after each later one, since people change their minds


class Choices(NamedTuple):
    sounds: Floats  # (melodies, ·): all that were shown or written
    options: NDArray[np.int64]  # (choices, 4): rows of `sounds`, the preferred one first
    written: Floats  # (melodies,): for a user's edit, how strongly it still marks the ideal

    @property
    def weights(self) -> Floats:
        return MEMORY ** np.arange(len(self.options) - 1.0, -1, -1)


def liking(sounds: Floats, ideals: Floats) -> Floats:
    """(sounds, ideals), in nats."""
    return -KEENNESS * np.log(1 + distances(sounds, ideals) / NEAR)


def evidence(choices: Choices, ideals: Floats) -> Floats:
    """The log likelihood of the choices under each ideal."""
    chances = _chances(choices.sounds.astype(np.float32), choices.options, ideals)
    edits = np.flatnonzero(choices.written)
    near_edits = choices.written[edits] @ liking(choices.sounds[edits], ideals) if len(edits) else 0
    chosen = choices.weights.astype(np.float32) @ np.log(chances, out=chances)
    return np.asarray(chosen + near_edits, float)


@njit(cache=True, fastmath=True, error_model="numpy")
def _chances(
    sounds: NDArray[np.float32], options: NDArray[np.int64], ideals: Floats
) -> NDArray[np.float32]:
    """(choices, ideals): the softmax of `liking`, as powers, in blocks that stay in the cache."""
    one, lapse, near = np.float32(1), np.float32(LAPSE), np.float32(NEAR)
    chances = np.empty((len(options), len(ideals)), np.float32)
    own = (sounds * sounds).sum(1)
    for first in range(0, len(ideals), 128):
        block = ideals[first : first + 128].astype(np.float32)
        theirs, appeal = (block * block).sum(1), sounds @ block.T
        for sound, row in enumerate(appeal):
            for at in range(len(block)):
                square = max(own[sound] + theirs[at] - row[at] - row[at], np.float32(0))
                row[at] = (near / (near + np.sqrt(square))) ** KEENNESS
        for choice, (a, b, c, d) in enumerate(options):
            out, won, x, y, z = chances[choice, first:], appeal[a], appeal[b], appeal[c], appeal[d]
            for at in range(len(block)):
                share = won[at] / (won[at] + x[at] + y[at] + z[at])
                out[at] = lapse / np.float32(4) + (one - lapse) * share
    return chances


def drawn(log_weights: Floats, count: int) -> NDArray[np.int64]:
    """Systematic resampling, which needs no random numbers."""
    shares = np.exp(log_weights - log_weights.max()).cumsum()
    rows: NDArray[np.int64] = shares.searchsorted((np.arange(count) + 0.5) / count * shares[-1])
    return rows
