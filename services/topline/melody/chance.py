"""Randomness that belongs to the request: a draw depends on its seed and place alone."""

from typing import Any

import numpy as np
from numba import njit


@njit(cache=True)
def uniform(seed: int, stream: int, step: int) -> float:
    """A number in (0, 1), from SplitMix64's mixing function."""
    bits = np.uint64(0)
    for part in (np.uint64(seed), np.uint64(stream), np.uint64(step)):
        bits += part + np.uint64(0x9E3779B97F4A7C15)
        bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        bits ^= bits >> np.uint64(31)
    return (float(bits >> np.uint64(12)) + 0.5) / 2**52


@njit(cache=True, fastmath={"reassoc"})
def _total(weights: Any) -> float:
    total = np.float32(0)
    for place in range(len(weights)):
        total += weights[place]
    return float(total)


@njit(cache=True)
def pick(weights: Any, chance: float) -> int:
    """An index drawn in proportion to `weights`, or -1 if all are zero."""
    left, picked = chance * _total(weights), -1
    for place in range(len(weights)):
        if weights[place] > 0:
            picked = place
            left -= weights[place]
            if left < 0:
                break
    return picked
