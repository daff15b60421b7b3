"""What a study can show, worked out before it runs.

Raters and songs are assumed to move the log-odds of an answer by SPREAD each, anew under each
condition. Every test is held to the strictest level that Holm's correction can ask.
"""

from math import sqrt

import numpy as np
from msgspec import Struct
from scipy.special import expit, nctdtr, ndtr, stdtrit

SPREAD = 0.5  # standard deviation, in log-odds


class Power(Struct, frozen=True):
    to_find_effect: float
    to_show_equivalence: float  # if there is no difference at all
    smallest_effect: float  # that is found four times in five


def share_variance(raters: int, songs: int, answers: float) -> float:
    """Of a share near one half."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(21)
    weights /= weights.sum()
    own_chance = expit(SPREAD * (nodes[:, None] + nodes)) @ weights
    shared = float((own_chance - 0.5) ** 2 @ weights)  # by answers of one rater, or on one song
    clustered = shared / min(raters, answers) + shared / min(songs, answers)
    return clustered + (0.25 - 2 * shared) / answers


def power(variance: float, df: int, effect: float, margin: float, level: float) -> Power:
    se, two_sided, one_sided = sqrt(variance), stdtrit(df, 1 - level / 2), stdtrit(df, 1 - level)
    return Power(
        float(1 - np.nan_to_num(nctdtr(df, effect / se, two_sided))),
        max(0, float(2 * ndtr(margin / se - one_sided) - 1)),
        float((two_sided + stdtrit(df, 0.8)) * se),
    )
