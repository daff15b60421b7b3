"""A user's corrections to one song, from the page or a side file such as `song.labels.json`."""

import re
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from topline.errors import InputError
from topline.music.pitch import plain
from topline.music.saved_json import parse_json
from topline.music.song import FASTEST, SLOWEST

SIDE_FILE = ".labels.json"
MAX_LABEL_BYTES = 64 << 10
_TEMPO = Meta(ge=SLOWEST, le=FASTEST)


class Labels(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    title: Annotated[str, Meta(max_length=200)] | None = None
    key: str | None = None
    tempo: Annotated[int, _TEMPO] | Annotated[float, _TEMPO] | None = None
    form: str | None = None  # as in `intro:4 verse:8`
    chords: dict[int, str] = {}  # by bar, from 1: symbols that share the bar equally
    # These three change how the file is read.
    melody_tracks: Annotated[list[int], Meta(max_length=64)] = []  # from 1
    meter: str | None = None
    shift: Annotated[float, Meta(ge=0, le=32)] | None = None  # quarter notes of silence put first


def labels_from_json(content: bytes) -> Labels:
    if len(content) > MAX_LABEL_BYTES:
        raise InputError("labels", f"they are larger than the limit of {MAX_LABEL_BYTES >> 10} kB")
    document = parse_json(content, "labels")
    if isinstance(document, dict):
        document = {k: _as_meant(k, v) for k, v in document.items() if v not in (None, "")}
    try:
        labels = msgspec.convert(document, Labels, strict=False, str_keys=True)
        labels_to_json(labels)  # half of a surrogate pair is JSON, but cannot be stored as text
    except (msgspec.ValidationError, UnicodeEncodeError) as error:
        fields = ", ".join(Labels.__struct_fields__)
        raise InputError("labels", f"{error}; the fields are {fields}") from None
    return labels


def _as_meant(field: str, value: Any) -> Any:
    """A value in the one form that its field has, from the others that people type."""
    match field, value:
        case "tempo" | "shift", str():
            return plain(value).lower().removesuffix("bpm").strip().replace(",", ".")
        case "meter", str():
            return plain(value).replace(" ", "")
        case "melody_tracks", int() | str():
            return plain(str(value)).replace(",", " ").split()
        case "form", list():
            return " ".join(map(str, value))
        case "chords", dict():
            return {
                bar: " ".join(map(str, symbols)) if isinstance(symbols, list) else symbols
                for bar, symbols in value.items()
            }
    return value


def labels_to_json(labels: Labels) -> str:
    return msgspec.json.encode(labels).decode()


def is_side_file(name: str) -> bool:
    return name.lower().endswith(SIDE_FILE)


def side_files(name: str) -> tuple[str, str]:
    """The names under which the labels of `song.mid` may stand, the more exact first."""
    return name + SIDE_FILE, re.sub(r"\.[^./]*$", "", name) + SIDE_FILE


def side_file_beside(song: Path) -> Path | None:
    for name in side_files(song.name):
        for ending in (SIDE_FILE, ".labels.JSON", SIDE_FILE.upper()):
            if (side := song.parent / (name.removesuffix(SIDE_FILE) + ending)).is_file():
                return side
    return None
