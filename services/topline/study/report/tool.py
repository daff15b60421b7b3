"""The tool study: Table 1 of Zhou et al. 2021. Arrays are (people, methods, …), slider first."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from topline.study.design import Analysis, Tool
from topline.study.examples import own_statements
from topline.study.questions import FACTORS
from topline.study.records import Person
from topline.study.statistics.classical import crossover, exact_share, mean_and_sd, paired_t
from topline.study.statistics.clustered import Estimate, Floats
from topline.study.statistics.creativity import support_index
from topline.study.statistics.verdicts import Finding, judge
from topline.study.steps import METHODS

Spread = list[tuple[float, float]]  # for each method, the mean and standard deviation


class Measure(Struct):
    values: Spread
    finding: Finding  # of slider less automatic


class FactorRow(Struct):
    count: float
    scores: Spread
    weighted: Measure


class ToolStudy(Struct):
    people: int
    wording: str
    index: Measure
    factors: dict[str, FactorRow]
    satisfaction: Measure
    prefer_slider: Estimate
    rounds: Spread
    minutes: Spread
    slider_first: int
    index_allowing_for_order: Estimate
    coming_second: Estimate
    free_text: dict[str, list[tuple[str, str]]]  # for each question, pseudonym and answer


def wording_of(tool: Tool) -> str:
    """A claim to the published wording is not believed while any of our statements remains."""
    ours = {text for pair in own_statements().values() for text in pair}
    kept = [text in ours for pair in tool.statements.values() for text in pair]
    if all(kept):
        return "own"
    return "published" if tool.published_wording and not any(kept) else "custom"


def analyse(tool: Tool, fixed: Analysis, people: Sequence[Person]) -> ToolStudy:
    """`people` have all finished."""

    def rated(*names: str) -> Floats:
        values = [[int(p.said("ratings", m)[n]) for n in names] for p in people for m in METHODS]
        return np.array(values, float).reshape(len(people), 2, len(names))

    scores = rated(*(f"{f}_1" for f in FACTORS)) + rated(*(f"{f}_2" for f in FACTORS))
    wins = [[list(p.said("factors").values()).count(f) for f in FACTORS] for p in people]
    counts = np.array(wins, float).reshape(len(people), 1, len(FACTORS))
    index = support_index(scores, counts)
    # The index is the one primary test; the factors and satisfaction are a family of their own.
    (primary,) = _measures([index], 100 * fixed.margin, fixed.alpha)
    others = [*np.moveaxis(scores * counts, 2, 0), rated("satisfaction")[..., 0]]
    *weighted, satisfaction = _measures(others, 0, fixed.alpha)
    tasks = [[a for a in person.answers if a.step.kind == "task"] for person in people]
    slider_first = np.array([own[0].step.method == "slider" for own in tasks], bool)
    by_method = [sorted(own, key=lambda task: task.step.method != "slider") for own in tasks]
    effort = [[(int(t.given["rounds"]), t.seconds / 60) for t in own] for own in by_method]
    rounds, minutes = np.moveaxis(np.array(effort, float).reshape(len(people), 2, 2), 2, 0)
    gain = index[:, 0] - index[:, 1]
    closing = [(person.row.pseudonym, person.said("closing")) for person in people]
    preferring = sum(said["preference"] == "slider" for _, said in closing)
    return ToolStudy(
        len(people),
        wording_of(tool),
        primary,
        {
            factor: FactorRow(mean_and_sd(counts[:, 0, i])[0], _spread(scores[..., i]), weighted[i])
            for i, factor in enumerate(FACTORS)
        },
        satisfaction,
        exact_share(preferring, len(people), fixed.alpha),
        _spread(rounds),
        _spread(minutes),
        int(slider_first.sum()),
        *crossover(gain[slider_first], gain[~slider_first], fixed.alpha),
        {
            question: [(who, str(said[f"text_{n}"])) for who, said in closing if said[f"text_{n}"]]
            for n, question in enumerate(tool.questions, 1)
        },
    )


def _spread(values: Floats) -> Spread:
    return [mean_and_sd(column) for column in values.T]


def _measures(family: Sequence[Floats], margin: float, alpha: float) -> list[Measure]:
    tests = judge([paired_t(v[:, 0] - v[:, 1], alpha) for v in family], 0, margin, alpha)
    return [Measure(_spread(v), finding) for v, finding in zip(family, tests, strict=True)]
