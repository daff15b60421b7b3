"""What a study can show, worked out before it runs.

Raters and songs are assumed to move the log-odds of an answer by SPREAD each, anew under each
condition. Every test is held to the strictest level that the correction of a family can ask, so
with several tests the power is a lower bound.

The API runs this and has no memory to spare for SciPy, so t comes from the series in Abramowitz and
Stegun, 26.7.5 and 26.7.10.
"""

from math import sqrt
from statistics import NormalDist

import numpy as np
from msgspec import Struct

SPREAD = 0.5  # standard deviation, in log-odds


class Power(Struct, frozen=True):
    to_find_effect: float
    to_show_equivalence: float  # if there is no difference at all
    smallest_effect: float  # that is found four times in five


def share_variance(raters: int, songs: int, answers: float) -> float:
    """Of a share near one half."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(21)
    weights /= weights.sum()
    own_chance = 1 / (1 + np.exp(SPREAD * (nodes[:, None] + nodes))) @ weights
    shared = float((own_chance - 0.5) ** 2 @ weights)  # by answers of one rater, or on one song
    clustered = shared / min(raters, answers) + shared / min(songs, answers)
    return clustered + (0.25 - 2 * shared) / answers


def power(variance: float, df: int, effect: float, margin: float, level: float) -> Power:
    se, two_sided, one_sided = sqrt(variance), _t_at(1 - level / 2, df), _t_at(1 - level, df)
    return Power(
        _chance_beyond(two_sided, df, effect / se),
        max(0, 2 * _chance_beyond(one_sided, df, margin / se) - 1),
        (two_sided + _t_at(0.8, df)) * se,
    )


def _t_at(probability: float, df: int) -> float:
    z = NormalDist().inv_cdf(probability)
    first, second = (z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96
    third = (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
    return z + first / df + second / df**2 + third / df**3


def _chance_beyond(t: float, df: int, shift: float) -> float:
    return NormalDist(t * (1 - 1 / (4 * df)), sqrt(1 + t**2 / (2 * df))).cdf(shift)
