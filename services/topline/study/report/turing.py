"""The Turing test: Table 4 of Shin et al. 2017, with what it takes to believe it."""

from itertools import combinations

import numpy as np
from msgspec import Struct

from topline.study.design import Design
from topline.study.questions import CONFIDENCE, EXPERTISE
from topline.study.report.trials import Trials
from topline.study.statistics.classical import ChiSquare, independence
from topline.study.statistics.clustered import (
    Estimate,
    correlation_root,
    detection,
    difference,
    influence_on_share,
)
from topline.study.statistics.verdicts import Finding, judge


class Contrast(Struct):
    first: str  # the human system, if either is
    second: str
    finding: Finding  # of the first's share judged human, less the second's
    d_prime: Estimate
    criterion: Estimate
    pooled: ChiSquare


class Turing(Struct):
    answers: int
    judged_human: dict[str, Estimate]
    contrasts: list[Contrast]
    by_expertise: dict[str, dict[str, Estimate]]
    correct_by_confidence: dict[str, Estimate]
    known: dict[str, int]  # trials in which the tune was recognised, whether or not they count
    order: dict[str, Finding]


def analyse(design: Design, trials: Trials, drop_known: bool) -> Turing:
    alpha, names = design.analysis.alpha, [system.name for system in design.systems]
    known = trials.said[:, 2] > 0
    recognised = np.bincount(trials.left[known], minlength=len(names))
    trials = trials.where(~known) if drop_known else trials
    human = trials.said[:, 0] > 0
    correct = human == np.array([system.human for system in design.systems])[trials.left]
    heard = {name: trials.left == index for index, name in enumerate(names)}
    halves = trials.late, ~trials.late, trials.clusters, alpha
    order = {
        "Judged human, second half less first": difference(human, *halves),
        "Correct, second half less first": difference(correct, *halves),
    }
    return Turing(
        len(human),
        {name: trials.share(human, own, alpha) for name, own in heard.items()},
        contrasts(design, trials),
        {
            level: {
                name: trials.share(human, own & (trials.expertise == index), alpha)
                for name, own in heard.items()
            }
            for index, level in enumerate(EXPERTISE)
        },
        {
            word: trials.share(correct, trials.said[:, 1] == int(value), alpha)
            for value, word in CONFIDENCE.items()
        },
        dict(zip(names, recognised.tolist(), strict=True)),
        dict(zip(order, judge(list(order.values()), 0, 0, alpha), strict=True)),
    )


def contrasts(design: Design, trials: Trials) -> list[Contrast]:
    """Every two systems, as one family."""
    fixed, systems, human = design.analysis, design.systems, trials.said[:, 0] > 0
    pairs = list(combinations(sorted(range(len(systems)), key=lambda s: not systems[s].human), 2))
    groups = [(trials.left == first, trials.left == second) for first, second in pairs]
    gaps = [difference(human, *two, trials.clusters, fixed.alpha) for two in groups]
    influences = [influence_on_share(human, a) - influence_on_share(human, b) for a, b in groups]
    root = correlation_root(influences, trials.clusters)
    findings = judge(gaps, 0, fixed.margin, fixed.alpha, root)
    return [
        Contrast(
            systems[first].name,
            systems[second].name,
            finding,
            *detection(human, *two, trials.clusters, fixed.alpha),
            independence(np.array([np.bincount(human[own], minlength=2) for own in two], float)),
        )
        for (first, second), two, finding in zip(pairs, groups, findings, strict=True)
    ]
