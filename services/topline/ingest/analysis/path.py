"""Viterbi's algorithm, for states that all cost the same to switch between."""

import numpy as np
from numpy.typing import NDArray


def steadiest_path(gains: NDArray[np.floating], switch: float) -> NDArray[np.int_]:
    """The state at each step that gains most in all, given (steps, states) gains."""
    totals = np.array(gains, dtype=float)
    for step in range(1, len(totals)):
        totals[step] += np.maximum(totals[step - 1], totals[step - 1].max() - switch)
    best, rows = totals.argmax(1).tolist(), totals.tolist()
    path = [best[-1]]
    for row, leader in zip(rows[-2::-1], best[-2::-1], strict=True):
        path.append(leader if row[leader] - switch > row[path[-1]] else path[-1])
    return np.array(path[::-1])
