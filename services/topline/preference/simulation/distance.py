"""The simulated chooser's ear: the soft-DTW divergence of Blondel, Mensch and Vert (2021).

A melody is 32 sixteenths of (pitch in semitones, 2 at an onset, 2 in a rest), compared by squared
distance. The optimiser never computes it, but the weights in `likeness` were fitted to it.
"""

from functools import lru_cache

import numpy as np
from scipy.spatial.distance import cdist
from tslearn.metrics.soft_dtw_fast import _njit_soft_dtw

from topline.preference.grid import REST, STEPS, Floats, Grids, contour

GAMMA = 1.0


def series_of(grid: Grids) -> Floats:
    return np.column_stack([contour(grid), 2.0 * (grid >= 0), 2.0 * (grid == REST)])


def divergence(first: Grids, second: Grids) -> float:
    """0 for equal melodies, and positive otherwise."""
    return _between(first.tobytes(), second.tobytes())


@lru_cache(maxsize=4096)
def _between(first: bytes, second: bytes) -> float:
    (a, a_alone), (b, b_alone) = _prepared(first), _prepared(second)
    return _soft_dtw(a, b) - (a_alone + b_alone) / 2


@lru_cache(maxsize=4096)
def _prepared(grid: bytes) -> tuple[Floats, float]:
    series = series_of(np.frombuffer(grid, np.int8))
    return series, _soft_dtw(series, series)


def _soft_dtw(a: Floats, b: Floats) -> float:
    # The kernel of `tslearn.metrics.soft_dtw`, whose checks cost ten times as much as it does.
    table = np.zeros((STEPS + 2, STEPS + 2))
    _njit_soft_dtw(cdist(a, b, "sqeuclidean"), table, GAMMA)
    return float(table[STEPS, STEPS])
