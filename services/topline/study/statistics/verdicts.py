"""From a family of estimates to what may be claimed of each."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
from msgspec import Struct
from scipy.special import ndtri, stdtr

from topline.study.statistics.clustered import Estimate, Floats

Verdict = Literal["different", "indistinguishable", "different, within the margin", "inconclusive"]
_DRAWS = 40_000  # an adjusted p near 0.05 is then good to about 0.001


class Finding(Struct, frozen=True):
    estimate: Estimate
    p_holm: float
    p_adjusted: float  # decides the verdict: max-T where correlations are known, or else Holm
    inner_low: float  # the 1 − 2α interval, which must lie within the margin for equivalence
    inner_high: float
    p_equivalence: float  # two one-sided tests, Holm-corrected
    verdict: Verdict


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values. A NaN stays NaN, and still counts towards the family's size."""
    p = np.asarray(p_values, float)
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return [float(value) for value in np.minimum(adjusted, 1)]


def max_t(p_values: Sequence[float], root: Floats) -> list[float]:
    """Westfall and Young's step-down: Holm's, for tests whose correlation is `root` @ `root`.T.

    The tests are compared as normal scores, so that each keeps its own degrees of freedom.
    """
    p = np.asarray(p_values, float)
    order = np.argsort(p)
    by_chance = np.abs(root[order] @ _normals(len(p)))
    for rank in reversed(range(len(p) - 1)):  # the largest among the tests still standing
        np.maximum(by_chance[rank], by_chance[rank + 1], out=by_chance[rank])
    beaten = (by_chance >= -ndtri(p[order, None] / 2)).mean(1)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(beaten)
    return [float(value) for value in adjusted.clip(p, holm(p_values))]


@lru_cache(maxsize=1)
def _normals(tests: int) -> Floats:
    """Always the same, so that the same answers give the same report."""
    return np.random.default_rng(0).standard_normal((tests, _DRAWS))


def judge(
    family: Sequence[Estimate], null: float, margin: float, alpha: float, root: Floats | None = None
) -> list[Finding]:
    """`root` is the estimates' `correlation_root`."""
    raw = [estimate.p for estimate in family]
    by_holm = holm(raw)
    adjusted = by_holm if root is None else max_t(raw, root)
    outside = [(abs(e.value - null) - margin) / e.error_at(null + margin) for e in family]
    equivalent = holm([stdtr(e.df, t) for e, t in zip(family, outside, strict=True)])
    findings = []
    for estimate, p_holm, p, p_equivalence in zip(
        family, by_holm, adjusted, equivalent, strict=True
    ):
        verdict: Verdict
        if p_equivalence < alpha:
            verdict = "different, within the margin" if p < alpha else "indistinguishable"
        else:
            verdict = "different" if p < alpha else "inconclusive"
        low, high = estimate.interval(2 * alpha)
        findings.append(Finding(estimate, p_holm, p, low, high, p_equivalence, verdict))
    return findings
