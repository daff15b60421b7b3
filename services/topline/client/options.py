"""The options of each request, for a type checker. The server checks their values."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from topline.music.song import Note, Song, song_to_json

Chords = str | Sequence[str] | Mapping[str, str | Sequence[str]]
Exploration = Literal[0, 1, 2, 3, 4, 5, "auto"]


class _Singing(TypedDict, total=False):
    seed: int
    range: str
    density: str | float
    temperature: float
    style: str
    title: str
    model: str


class RewriteOptions(_Singing, total=False):
    bars: str


class ContinueOptions(_Singing, total=False):
    form: str
    chords: Chords
    decoding: Literal["sample", "viterbi"]


class GrowOptions(ContinueOptions, total=False):
    tempo: float
    edit: Sequence[Note]


class ComposeOptions(ContinueOptions, total=False):
    key: str
    tempo: float
    hook: Sequence[Note]


class SearchOptions(TypedDict, total=False):
    seed: int
    key: str
    chords: Chords
    range: str
    dimensions: int
    likes: Sequence[Sequence[Note]]
    space: str


def as_json(value: object) -> Any:
    match value:
        case Song():
            return json.loads(song_to_json(value))
        case Note():
            return {"pitch": value.pitch, "start": value.start, "duration": value.duration}
        case Mapping():
            return {name: as_json(inner) for name, inner in value.items()}
        case list() | tuple():
            return [as_json(inner) for inner in value]
    return value
