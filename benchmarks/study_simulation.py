"""Whole simulated studies, through the real assignment and the real analysis."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from benchmarks.study_crowd import study_file
from topline.study.assignment import cells_of
from topline.study.design import Design, parse_design
from topline.study.report import paired, turing
from topline.study.report.trials import Trials
from topline.study.statistics.clustered import Floats
from topline.study.statistics.power import SPREAD
from topline.study.statistics.verdicts import Finding


def design_of(kind: str, systems: int, raters: int, trials: int, songs: int) -> Design:
    settings = f"participants = {raters}\ntrials = {trials}\n[clips]\nsongs = {songs}"
    return parse_design(study_file(kind, systems, settings))


def true_share(log_odds: float) -> float:
    """Over all raters and songs."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(41)
    return float(expit(log_odds + np.sqrt(2) * SPREAD * nodes) @ weights / weights.sum())


def simulated(design: Design, log_odds: Floats, studies: int, seed: int) -> Iterator[Trials]:
    """`log_odds` is each condition's; raters and songs move it anew under each."""
    random = np.random.default_rng(seed)
    people, songs, conditions = design.participants, design.clips.songs, np.array(design.conditions)
    cells = [cells_of(p, design.trials, songs, len(conditions), seed) for p in range(people)]
    song, condition = np.array(cells).reshape(-1, 2).T
    rater, zero = np.repeat(np.arange(people), design.trials), np.zeros_like(song)
    left, right = conditions[condition, 0], conditions[condition, -1]
    for _ in range(studies):
        by_rater, by_song = (
            random.normal(0, SPREAD, (n, len(conditions))) for n in (people, songs)
        )
        chance = expit(log_odds[condition] + by_rater[rater, condition] + by_song[song, condition])
        said = (random.random((len(song), 3)) < chance[:, None]).astype(int)
        yield Trials(rater, song, zero == 0, zero, zero > 0, left, right, zero, zero, said)


def findings(design: Design, trials: Trials) -> tuple[list[Finding], list[float]]:
    """The report's family of tests, and the p-values of the pooled χ²."""
    if design.design == "turing":
        contrasts = turing.contrasts(design, trials)
        return [c.finding for c in contrasts], [c.pooled.p for c in contrasts]
    matches = paired.matches(design, trials)
    return [f for m in matches for f in m.findings.values()], [m.pooled.p for m in matches]


class FalsePositives(NamedTuple):
    """Shares of studies with no effect that claim any."""

    ours: float
    by_holm: float
    single: float  # of tests, uncorrected
    pooled: float


def false_positives(design: Design, studies: int, seed: int) -> FalsePositives:
    alpha, claims = design.analysis.alpha, []
    for trials in simulated(design, np.zeros(len(design.conditions)), studies, seed):
        found, p_values = findings(design, trials)
        claims.append(
            (
                any(finding.verdict.startswith("different") for finding in found),
                any(finding.p_holm < alpha for finding in found),
                fmean(finding.estimate.p < alpha for finding in found),
                min(p_values) < alpha,
            )
        )
    return FalsePositives(*np.mean(claims, 0).tolist())
