"""All that a participant's browser is told. It names no clip, song or system."""

from typing import Any

from msgspec import Struct
from sqlalchemy import Row

from topline.study.design import Design
from topline.study.questions import Question, questions_of
from topline.study.records import outcome_of
from topline.study.recruiters import Identity, way_out
from topline.study.searching import least_rounds, seconds_left
from topline.study.steps import Step
from topline.study.stimuli.names import CHECK_SECONDS

_INSTRUCTIONS = {
    "turing": "Each melody was written by a person or by a machine, and all are played by the same "
    "software. Listen to the end, then say who you think wrote it.",
    "paired": "Listen to both melodies to the end, then compare them.",
    "tool": "Search for a two-bar melody that you like. In each round, listen to the four "
    "candidates and choose the one that is nearest to what you want.",
}
_INTRODUCTIONS = {
    "sound": ("Sound check", "Turn your sound on, press play and count the beeps."),
    "headphones": ("Headphone check", "Put on headphones. You will hear three low tones."),
    "expertise": ("About you", ""),
    "ratings": ("About that search", "How far do you agree, for the search that you just made?"),
    "factors": ("What matters to you", "Think of what you want when you search for a melody."),
    "closing": ("Last questions", ""),
}
_FAREWELLS = {
    "no_consent": "You chose not to take part. Thank you for looking.",
    "incompatible_device": "Sound does not seem to play on this device, so the study ends here.",
    "screened_out": "This study needs headphones, and the check was not passed, so it ends here.",
    "withdrawn": "Your answers have been deleted.",
}


class Task(Struct, frozen=True):
    search: str | None  # none until it is started
    slider: bool
    least_rounds: int
    seconds_left: float


class Screen(Struct, frozen=True, omit_defaults=True):
    kind: str  # of the step, or "end"
    heading: str
    text: str
    step: int
    progress: float
    pilot: bool
    sounds: list[str] = []  # addresses, from left to right
    first: int = 0  # the sound that plays first
    listen: float = 0  # seconds of each
    questions: list[Question] = []
    task: Task | None = None
    outcome: str | None = None
    code: str | None = None
    redirect: str | None = None
    pseudonym: str | None = None


def listening_seconds(design: Design, step: Step) -> float:
    """For each of the step's sounds."""
    return (CHECK_SECONDS if step.check_sound else design.clips.seconds) * design.listening


def screen_of(design: Design, plan: list[Step], person: Row[Any]) -> Screen:
    if person.status != "live":
        return _last_screen(design, person)
    at, step = person.step, plan[person.step]
    questions = questions_of(design, step)
    heading, text = _words(design, plan, at, questions)
    task = None
    if design.tool and step.kind in ("practice", "task"):
        left = seconds_left(design.tool, person.started_at)
        task = Task(
            person.search_id, step.method == "slider", least_rounds(design.tool, step), left
        )
    return Screen(
        step.kind,
        heading,
        text,
        at,
        0 if person.place is None else at / len(plan),
        person.pilot,
        [f"/v1/participation/steps/{at}/sounds/{side}" for side in range(len(step.sounds))],
        step.first,
        listening_seconds(design, step) if step.sounds else 0,
        questions,
        task,
    )


def _words(design: Design, plan: list[Step], at: int, questions: list[Question]) -> tuple[str, str]:
    step = plan[at]
    if step.kind == "consent":
        return design.title, design.texts.consent
    if step.kind == "sound" == plan[at - 1].kind:
        return "Sound check", "That was not the number. Turn the sound up, and try once more."
    if step.kind in _INTRODUCTIONS:
        return _INTRODUCTIONS[step.kind]
    instructions = design.texts.instructions or _INSTRUCTIONS[design.design]
    if step.method:
        instructions += (
            "\n\nThe slider sets how varied the next four will be."
            if step.method == "slider"
            else "\n\nThe program decides how varied the next four will be."
        )
    if step.kind == "practice":
        return "Practice", f"{instructions}\n\nThis one does not count."
    counted = [i for i, other in enumerate(plan) if other.kind in ("trial", "attention", "task")]
    heading = f"{'Search' if step.method else 'Round'} {counted.index(at) + 1} of {len(counted)}"
    return heading, _attention_check(step, questions) if step.expect else instructions


def _attention_check(step: Step, questions: list[Question]) -> str:
    orders = []
    for question in questions:
        wanted = step.expect[question.name]
        if question.kind == "tick":
            orders.append(f"tick “{question.text}”" if wanted else "leave the box empty")
        else:
            orders.append(f"choose “{dict(question.options)[str(wanted)]}”")
    return f"This is an attention check. Whatever you hear, {', then '.join(orders)}."


def _last_screen(design: Design, person: Row[Any]) -> Screen:
    outcome = outcome_of(person)
    who = Identity(person.recruiter_id, person.submission_id)
    code, redirect = (None, None) if person.pilot else way_out(design.recruiting, outcome, who)
    text = _FAREWELLS.get(person.status, design.texts.debrief)
    if design.recruiting.recruiter != "link" and outcome != "withdrawn" and not (code or redirect):
        text += (
            "\n\nA pilot gets no code." if person.pilot else "\n\nPlease return your submission."
        )
    return Screen(
        "end",
        "Thank you",
        text,
        person.step,
        1,
        person.pilot,
        outcome=person.status,
        code=code,
        redirect=redirect,
        pseudonym=person.pseudonym,
    )
