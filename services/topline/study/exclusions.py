"""The rules, fixed in the study file, that decide whose answers count. Pay is another matter."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from topline.errors import counted
from topline.study.design import Design
from topline.study.questions import SILENT
from topline.study.steps import Given, Step

_ENOUGH_TO_TELL = 8  # fewer answers than this may well be all the same in good faith


class Answer(NamedTuple):
    step: Step
    given: Given
    seconds: float  # beyond the time needed to listen


def rules(design: Design) -> dict[str, str]:
    """Each rule in force, by the flag that it gives."""
    fixed = design.analysis
    described = {
        "attention": f"failed {counted(fixed.most_failed_checks + 1, 'attention check')} or more"
    }
    if design.tool:
        described["rounds"] = f"made fewer than {design.tool.least_rounds} choices in a search"
        described["method"] = "searched in another way than the one assigned"
    else:
        described["silent"] = (
            f"heard nothing in {counted(fixed.most_silent_trials + 1, 'trial')} or more"
        )
        described["fast"] = f"mostly answered within {fixed.least_seconds:g} s of a clip's end"
    if fixed.drop_same_answers:
        described["same"] = "gave the same answer throughout"
    return described


def failed_checks(answers: Sequence[Answer]) -> int:
    return sum(
        step.is_failed_by(given)
        for step, given, _ in answers
        if step.kind in ("attention", "ratings") and given != SILENT
    )


def broken_rules(design: Design, answers: Sequence[Answer]) -> list[str]:
    fixed = design.analysis
    trials = [answer for answer in answers if answer.step.kind == "trial"]
    tasks = [given for step, given, _ in answers if step.kind == "task"]
    silent = sum(g == SILENT for step, g, _ in answers if step.kind in ("trial", "attention"))
    ratings = [
        value
        for step, given, _ in answers
        for name, value in given.items()
        if step.kind == "ratings" and name not in step.expect
    ]
    alike: Sequence[object] = ratings or [tuple(trial.given.items()) for trial in trials]
    broken = {
        "attention": failed_checks(answers) > fixed.most_failed_checks,
        "rounds": design.tool and any(int(t["rounds"]) < design.tool.least_rounds for t in tasks),
        "method": any(not task["as_assigned"] for task in tasks),
        "silent": silent > fixed.most_silent_trials,
        "fast": trials and median(trial.seconds for trial in trials) < fixed.least_seconds,
        "same": len(alike) >= _ENOUGH_TO_TELL and len(set(alike)) == 1,
    }
    return [rule for rule in rules(design) if broken[rule]]
