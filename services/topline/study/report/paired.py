"""The paired comparison: Table 3 of Shin et al. 2017, and one scale for all systems."""

from itertools import combinations, product

import numpy as np
from msgspec import Struct

from topline.study.design import Design
from topline.study.questions import EXPERTISE
from topline.study.report.trials import Trials
from topline.study.statistics.bradley_terry import strengths
from topline.study.statistics.classical import ChiSquare, even_split
from topline.study.statistics.clustered import (
    Clusters,
    Estimate,
    Mask,
    correlation_root,
    difference,
    influence_on_share,
    share,
)
from topline.study.statistics.verdicts import Finding, judge
from topline.study.steps import ASPECTS


class Match(Struct):
    first: str
    second: str
    findings: dict[str, Finding]  # for each aspect, of the share that preferred the first
    shares: dict[str, dict[str, Estimate]]  # by expertise or "all", then by aspect or "overall"
    pooled: ChiSquare


class Paired(Struct):
    answers: int
    matches: list[Match]
    strengths: dict[str, dict[str, Estimate]]  # by aspect, then by system
    order: dict[str, Finding]
    agreement: dict[str, Estimate]  # the share of trials in which questions got one answer


def analyse(design: Design, trials: Trials) -> Paired:
    alpha, names, said = design.analysis.alpha, [s.name for s in design.systems], trials.said
    sides = np.stack([trials.left, trials.right], axis=1)
    winners, losers = (np.take_along_axis(sides, side, axis=1).T for side in (said, 1 - said))
    agreement = {
        " and ".join(ASPECTS[a] for a in group): np.ptp(said[:, group], axis=1) == 0
        for group in (*combinations(range(3), 2), (0, 1, 2))
    }
    return Paired(
        len(said),
        matches(design, trials),
        {
            aspect: dict(
                zip(names, strengths(won, lost, len(names), trials.clusters, alpha), strict=True)
            )
            for aspect, won, lost in zip(ASPECTS, winners, losers, strict=True)
        },
        _order_effects(trials, alpha),
        {name: share(same, trials.clusters, alpha) for name, same in agreement.items()},
    )


def matches(design: Design, trials: Trials) -> list[Match]:
    """Every two systems on every aspect, as one family."""
    fixed, found, influences = design.analysis, [], []
    votes = _earlier_won(trials)
    for first, second in design.conditions:
        met = (trials.left == first) & (trials.right == second)
        met |= (trials.left == second) & (trials.right == first)
        own = trials.where(met)
        influences += [influence_on_share(aspect, met) for aspect in votes.T]
        groups = {level: own.where(own.expertise == i) for i, level in enumerate(EXPERTISE)}
        shares = {level: _shares(g, fixed.alpha) for level, g in (groups | {"all": own}).items()}
        won = votes[met]
        names = design.systems[first].name, design.systems[second].name
        found.append(Match(*names, {}, shares, even_split(int(won.sum()), won.size)))
    family = list(product(found, ASPECTS))
    estimates = [match.shares["all"][aspect] for match, aspect in family]
    root = correlation_root(influences, trials.clusters)
    findings = judge(estimates, 0.5, fixed.margin, fixed.alpha, root)
    for (match, aspect), finding in zip(family, findings, strict=True):
        match.findings[aspect] = finding
    return found


def _earlier_won(trials: Trials) -> Mask:
    """(trials, 3): whether the vote went to the system that the file lists earlier."""
    won: Mask = (trials.said > 0) == (trials.right < trials.left)[:, None]
    return won


def _each_vote(trials: Trials) -> Clusters:
    return Clusters(np.repeat(trials.raters, 3), np.repeat(trials.songs, 3))


def _shares(trials: Trials, alpha: float) -> dict[str, Estimate]:
    won = _earlier_won(trials)
    each = {name: share(won[:, i], trials.clusters, alpha) for i, name in enumerate(ASPECTS)}
    return each | {"overall": share(won.ravel(), _each_vote(trials), alpha)}


def _order_effects(trials: Trials, alpha: float) -> dict[str, Finding]:
    """Each compares the earlier system's share of the votes between two equal chances."""
    clusters, won = _each_vote(trials), _earlier_won(trials).ravel()
    its_side = trials.right < trials.left
    splits = {
        "Played second, less played first": np.repeat(trials.first != its_side, 3),
        "On the right, less on the left": np.repeat(its_side, 3),
        "Second half of the trials, less first": np.repeat(trials.late, 3),
        "Top question, less the others": (trials.top[:, None] == np.arange(3)).ravel(),
    }
    effects = [difference(won, split, ~split, clusters, alpha) for split in splits.values()]
    return dict(zip(splits, judge(effects, 0, 0, alpha), strict=True))
