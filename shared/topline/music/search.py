"""What a user can ask of a melody search, and what a round of one holds."""

import re
import secrets
from typing import Annotated, Literal

from msgspec import Struct
from pydantic import AfterValidator, BeforeValidator, Field

from topline.errors import InputError, quoted
from topline.music.key import parse_key
from topline.music.pitch import plain
from topline.music.progression import Bar, chord_spans, parse_progressions, repeated
from topline.music.request import Chords, Hook, KeyName, Options, RangeName, Seed, Title
from topline.music.song import ChordSpan, Note

MAX_ROUNDS = 300
MAX_LIKES = 32
SHIPPED_SPACE = "topline"
Exploration = Literal[0, 1, 2, 3, 4, 5, "auto"]  # a stop of the slider, or expected improvement
DEFAULT_EXPLORATION: Exploration = "auto"


def _exploration(value: object) -> object:
    typed = plain(str(value)).lower()
    if not re.fullmatch(r"[0-5](\.0)?|auto", typed):
        raise ValueError(f"{quoted(value)} is not a stop of the slider; give 0 to 5, or auto")
    return typed if typed == "auto" else int(typed[0])


def _chorus_bars(chords: str) -> list[Bar]:
    named = parse_progressions(chords)
    if bars := named.get("chorus") or named.get(None):
        return bars
    raise InputError("chords", "the chorus has none; write them as C G, or as chorus: C G")


def _with_chorus(chords: str) -> str:
    _chorus_bars(chords)
    return chords


def _whole_key(key: str) -> str:
    return {"major": "C major", "minor": "A minor"}.get(key, key)


class Search(Options):
    seed: Seed = Field(default_factory=lambda: secrets.randbelow(2**31))
    key: Annotated[KeyName, AfterValidator(_whole_key)] = "C major"
    chords: Annotated[Chords, AfterValidator(_with_chorus)] | None = Field(
        default=None, description="Of the chorus; its first two bars count."
    )
    range: RangeName = Field(default="A3-G5", description="C4-C5, or a voice such as alto.")
    dimensions: int = Field(default=4, ge=2, le=16, description="Of the search space.")
    likes: list[Hook] = Field(
        default=[],
        max_length=MAX_LIKES,
        description="Two-bar melodies, in the key, to fit the space to.",
    )
    space: Title = Field(
        default=SHIPPED_SPACE, description="A name given to `topline search train`."
    )

    def harmony(self) -> list[ChordSpan]:
        """The chords under the two bars."""
        if not self.chords:
            return []
        return chord_spans(repeated(_chorus_bars(self.chords), 2), parse_key(self.key))


class Choice(Options):
    round: int = Field(ge=1, le=MAX_ROUNDS)
    candidate: Title = Field(description="The id of the preferred candidate.")
    exploration: Annotated[Exploration, BeforeValidator(_exploration)] = Field(
        DEFAULT_EXPLORATION, description="From 0, more like this, to 5, surprise me."
    )
    edit: Hook | None = Field(
        default=None, description="The candidate's notes as the user changed them."
    )


class Candidate(Struct, frozen=True):
    id: str  # the round in which it first came, then a to d, or e for an edit
    melody: list[Note]
    point: list[float]  # in the search space
    favourite: bool = False
