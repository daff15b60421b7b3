"""A participant's way through a study. The cells are fixed; all order is drawn in secret."""

from collections.abc import Sequence
from random import Random, SystemRandom
from typing import Literal

import msgspec
from msgspec.structs import replace

from topline.study.assignment import cells_of
from topline.study.design import Design
from topline.study.stimuli.names import BEEPS, TONES, clip_name

SOUND_TRIES = 3
METHODS = ("slider", "automatic")
ASPECTS = ("melody", "structure", "liking")
Given = dict[str, str | bool]  # an answer, by question
Kind = Literal[
    "consent",
    "sound",
    "headphones",
    "expertise",
    "practice",
    "trial",
    "attention",
    "task",
    "ratings",
    "factors",
    "closing",
]
_SECRET = SystemRandom()


class Step(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: Kind
    check_sound: str | None = None
    song: int = 0
    systems: tuple[int, ...] = ()  # from left to right
    first: int = 0  # the side that plays first
    order: tuple[int, ...] = ()  # of the questions
    method: str | None = None  # of a search
    expect: Given = {}  # what a check asks for

    @property
    def sounds(self) -> list[str]:
        names = [clip_name(self.song, system) for system in self.systems]
        return [self.check_sound] if self.check_sound else names

    def is_failed_by(self, given: Given) -> bool:
        return any(given.get(name) != value for name, value in self.expect.items())


read_plan = msgspec.json.Decoder(list[Step]).decode
read_given = msgspec.json.Decoder(Given).decode


def screening(design: Design, random: Random = _SECRET) -> list[Step]:
    """The steps that come before a participant is given a place."""
    beeps = random.sample(list(BEEPS), SOUND_TRIES)
    tones = random.sample(list(TONES), len(TONES)) if design.screening.headphones else []
    return [
        Step("consent", expect={"consent": "yes"}),
        *(Step("sound", name, expect={"beeps": str(BEEPS[name])}) for name in beeps),
        *(Step("headphones", name, expect={"quietest": str(TONES[name][0] + 1)}) for name in tones),
        Step("expertise"),
    ]


def at_place(
    design: Design, songs: Sequence[int], place: int, random: Random = _SECRET
) -> list[Step]:
    """The rest of the steps."""
    if design.tool:
        return _tool_steps(design, place, random)
    conditions, asked = design.conditions, design.screening
    cells = cells_of(place, design.trials, len(songs), len(conditions), design.seed)
    random.shuffle(cells)
    spare = random.sample(
        sorted(set(range(len(songs))) - {song for song, _ in cells}),
        asked.practice + asked.attention_checks,
    )
    # One order of questions for each person: moving them at every trial would cause slips.
    order = _shuffled(len(ASPECTS), random) if design.design == "paired" else ()

    def step(kind: Kind, song: int, systems: tuple[int, ...]) -> Step:
        sides = tuple(random.sample(systems, len(systems)))
        return Step(kind, None, songs[song], sides, random.randrange(len(sides)), order)

    steps = [step("trial", song, conditions[condition]) for song, condition in cells]
    for number in reversed(range(asked.attention_checks)):
        check = step("attention", spare.pop(), random.choice(conditions))
        at = int((number + random.random()) * (len(cells) + 1) / asked.attention_checks)
        steps.insert(at, replace(check, expect=_instruction(design, number, random)))
    return [*(step("practice", song, random.choice(conditions)) for song in spare), *steps]


def _instruction(design: Design, number: int, random: Random) -> Given:
    """Checks in a row ask for opposite answers, so that no fixed habit passes two."""
    if design.design == "paired":
        return {aspect: "AB"[(number + index) % 2] for index, aspect in enumerate(ASPECTS)}
    return {
        "source": ("machine", "human")[number % 2],
        "confidence": str(random.randint(1, 5)),
        "known": number % 2 == 0,
    }


def _tool_steps(design: Design, place: int, random: Random) -> list[Step]:
    steps = [Step("practice", method="slider")] if design.screening.practice else []
    for number, method in enumerate(METHODS[:: -1 if place % 2 else 1]):
        check: Given = {"check": "27"[number]} if number < design.screening.attention_checks else {}
        order = _shuffled(12 + len(check), random)
        steps += [
            Step("task", method=method),
            Step("ratings", order=order, method=method, expect=check),
        ]
    return [*steps, Step("factors", order=_shuffled(15, random)), Step("closing")]


def _shuffled(count: int, random: Random) -> tuple[int, ...]:
    return tuple(random.sample(range(count), count))
