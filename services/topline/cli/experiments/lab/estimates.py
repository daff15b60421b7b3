"""Figures with 95% intervals, from resampling whole songs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_DRAWS = 2000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        digits = 2 if max(abs(self.low), abs(self.high)) < 10 else 1
        return f"{self.value:.{digits}f} ({self.low:.{digits}f} to {self.high:.{digits}f})"


def ratio(amounts: ArrayLike, counts: ArrayLike = 1, scale: float = 1) -> Estimate:
    """Σ amounts / Σ counts, with one entry for each song. Without counts, the mean of the songs.

    For a paired difference, pass each song's difference of amounts.
    """
    songs = np.stack(np.broadcast_arrays(amounts, counts), 1).astype(float)
    draws = np.random.default_rng(0).integers(len(songs), size=(_DRAWS, len(songs)))
    above, below = np.vstack([songs.sum(0), songs[draws].sum(1)]).T
    value, *resampled = scale * above / np.maximum(below, 1e-9)
    return Estimate(float(value), *np.quantile(resampled, [0.025, 0.975]).tolist())


def percent(amounts: ArrayLike, counts: ArrayLike = 1) -> Estimate:
    return ratio(amounts, counts, 100)
