"""From a family of estimates to what may be claimed of each."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct
from scipy.special import stdtr, stdtrit

from topline.study.statistics.clustered import Estimate

Verdict = Literal["different", "indistinguishable", "different, within the margin", "inconclusive"]


class Finding(Struct, frozen=True):
    estimate: Estimate
    p_holm: float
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


def judge(family: Sequence[Estimate], null: float, margin: float, alpha: float) -> list[Finding]:
    different = holm([estimate.p for estimate in family])
    equivalent = holm([stdtr(e.df, (abs(e.value - null) - margin) / e.se) for e in family])
    findings = []
    for estimate, p, p_equivalence in zip(family, different, equivalent, strict=True):
        verdict: Verdict
        if p_equivalence < alpha:
            verdict = "different, within the margin" if p < alpha else "indistinguishable"
        else:
            verdict = "different" if p < alpha else "inconclusive"
        reach = float(stdtrit(estimate.df, 1 - alpha)) * estimate.se
        low, high = estimate.value - reach, estimate.value + reach
        findings.append(Finding(estimate, p, low, high, p_equivalence, verdict))
    return findings
