"""The two papers' own tests, which take observations as independent."""

from math import nan, sqrt

import numpy as np
from msgspec import Struct
from scipy.special import bdtr, betaincinv, chdtrc

from topline.study.statistics.clustered import Estimate, Floats, t_estimate


class ChiSquare(Struct, frozen=True):
    statistic: float
    df: int
    p: float


def even_split(yes: int, total: int) -> ChiSquare:
    statistic = (2 * yes - total) ** 2 / total if total else nan
    return ChiSquare(statistic, 1, float(chdtrc(1, statistic)))


def independence(table: Floats) -> ChiSquare:
    """Pearson's test of a table of counts, without a continuity correction."""
    expected = np.outer(table.sum(1), table.sum(0)) / max(table.sum(), 1)
    statistic = float(((table - expected) ** 2 / expected).sum()) if expected.all() else nan
    df = (len(table) - 1) * (table.shape[1] - 1)
    return ChiSquare(statistic, df, float(chdtrc(df, statistic)))


def mean_and_sd(values: Floats) -> tuple[float, float]:
    n = len(values)
    return float(values.mean()) if n else nan, float(values.std(ddof=1)) if n > 1 else nan


def paired_t(differences: Floats, alpha: float) -> Estimate:
    n = len(differences)
    mean, sd = mean_and_sd(differences)
    return t_estimate(n, mean, sd / sqrt(max(n, 1)), n - 1, alpha)


def crossover(one_order: Floats, other_order: Floats, alpha: float) -> tuple[Estimate, Estimate]:
    """From each person's A − B, by whether A or B came first: A's effect, and coming second's."""
    sizes = len(one_order), len(other_order)
    n = sum(sizes)
    if min(sizes) < 1 or n < 3:
        return Estimate(n), Estimate(n)
    spread = (one_order.var() * sizes[0] + other_order.var() * sizes[1]) / (n - 2)
    se = sqrt(spread * (1 / sizes[0] + 1 / sizes[1])) / 2
    first, second = float(one_order.mean()), float(other_order.mean())
    return (
        t_estimate(n, (first + second) / 2, se, n - 2, alpha),
        t_estimate(n, (second - first) / 2, se, n - 2, alpha),
    )


def exact_share(yes: int, total: int, alpha: float) -> Estimate:
    """Clopper and Pearson's interval, and the binomial test against one half."""
    if not total:
        return Estimate(0)
    low = float(betaincinv(yes, total - yes + 1, alpha / 2)) if yes else 0
    high = float(betaincinv(yes + 1, total - yes, 1 - alpha / 2)) if yes < total else 1
    p = min(1, 2 * float(bdtr(min(yes, total - yes), total, 0.5)))
    return Estimate(total, yes / total, low=low, high=high, p=p)
