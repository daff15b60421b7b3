"""The simulated chooser's ear: the soft-DTW divergence of Blondel, Mensch and Vert (2021).

A melody is 32 sixteenths of (pitch in semitones, 2 at an onset, 2 in a rest), compared by squared
distance. The optimiser never computes it, but the weights in `likeness` were fitted to it.
"""

from functools import lru_cache

import numpy as np
from scipy.spatial.distance import cdist
from tslearn.backend import instantiate_backend
from tslearn.metrics import SoftDTW

from topline.preference.grid import REST, Floats, Grids, contour

GAMMA = 1.0
_NUMPY = instantiate_backend("numpy")  # finding it anew costs five times as much as a distance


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
    return float(SoftDTW(cdist(a, b, "sqeuclidean"), GAMMA, _NUMPY).compute())
