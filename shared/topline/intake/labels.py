"""A user's corrections to one song, from the page or a side file such as `song.labels.json`."""

import json
import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from topline.errors import InputError, quoted
from topline.export.text import printable
from topline.music.chord import NO_CHORD, chord_symbol, parse_chord
from topline.music.form import parse_form
from topline.music.key import Key, parse_key
from topline.music.pitch import plain
from topline.music.song import FASTEST, SLOWEST, ChordSpan, Section, Song, merged_chords

SIDE_FILE = ".labels.json"
MAX_LABEL_BYTES = 64 << 10


class Labels(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    title: Annotated[str, Meta(max_length=200)] | None = None
    key: str | None = None
    tempo: Annotated[float, Meta(ge=SLOWEST, le=FASTEST)] | None = None
    form: str | None = None  # as in `intro:4 verse:8`
    chords: dict[int, str] = {}  # by bar, from 1: symbols that share the bar equally
    # These three change how the file is read.
    melody_tracks: Annotated[list[int], Meta(max_length=64)] = []  # from 1
    meter: str | None = None
    shift: Annotated[float, Meta(ge=0, le=32)] | None = None  # quarter notes of silence put first


def labels_from_json(content: bytes) -> Labels:
    if len(content) > MAX_LABEL_BYTES:
        raise InputError("labels", f"they are larger than the limit of {MAX_LABEL_BYTES >> 10} kB")
    try:
        document = json.loads(content)
        msgspec.json.encode(document)  # fails on half of a surrogate pair, which cannot be stored
    except (ValueError, RecursionError) as error:
        raise InputError("labels", f"they are not JSON ({error})") from None
    try:
        return msgspec.convert(document, Labels, strict=False, str_keys=True)
    except msgspec.ValidationError as error:
        fields = ", ".join(Labels.__struct_fields__)
        raise InputError("labels", f"{error}; the fields are {fields}") from None


def labels_to_json(labels: Labels) -> str:
    return msgspec.json.encode(labels).decode()


def side_files(name: str) -> tuple[str, str]:
    """The names under which the labels of `song.mid` may stand, the more exact first."""
    return name + SIDE_FILE, re.sub(r"\.[^./]*$", "", name) + SIDE_FILE


def corrected(song: Song, labels: Labels) -> Song:
    if labels == Labels():
        return song
    if labels.form:
        song = replace(song, sections=_form(song, labels.form))
    if labels.key:
        song = _in_key(song, parse_key(labels.key))
    if labels.chords:
        song = replace(song, chords=_with_bars(song, labels.chords))
    given = list(msgspec.to_builtins(labels))
    origin: dict[str, Any] = song.origin | {"corrected": given}
    if isinstance(origin.get("inferred"), dict):
        settled = {"sections" if name == "form" else name for name in given} - {"chords"}
        origin["inferred"] = {k: p for k, p in origin["inferred"].items() if k not in settled}
    for field, name in (("rule_labelled", "form"), ("assumed", "tempo")):
        if name in given:
            origin.pop(field, None)
    return replace(
        song,
        title=printable(labels.title or "") or song.title,
        tempo=labels.tempo or song.tempo,
        origin=origin,
    )


def _form(song: Song, form: str) -> list[Section]:
    sections = parse_form(form)
    if (bars := sum(section.bars for section in sections)) != song.bars:
        raise InputError(
            "form", f"it has {bars} bars, and the song has {song.bars}; make them agree"
        )
    old = [section for section in song.sections for _ in range(section.bars)]
    first = 0
    for place, section in enumerate(sections):
        sections[place] = replace(section, key=old[first + section.bars // 2].key)
        first += section.bars
    return sections


def _in_key(song: Song, key: Key) -> Song:
    """Rename the song's key. No note moves, and sections in other keys keep them."""
    sections = [replace(s, key=None if s.key == str(key) else s.key) for s in song.sections]
    song = replace(song, key=str(key), sections=sections)
    keys = [song.key_of(section) for section in sections for _ in range(section.bars)]
    chords = [
        replace(
            span, symbol=chord_symbol(parse_chord(span.symbol), keys[span.start // song.bar_ticks])
        )
        for span in song.chords
    ]
    return replace(song, chords=chords)


def _with_bars(song: Song, bars: dict[int, str]) -> list[ChordSpan]:
    length, key = song.bar_ticks, parse_key(song.key)
    spans = [
        ChordSpan(span.symbol, start, min(span.end, (bar + 1) * length) - start)
        for span in song.chords
        for bar in range(span.start // length, -(-span.end // length))
        if bar + 1 not in bars
        for start in [max(span.start, bar * length)]
    ]
    for number, text in bars.items():
        symbols = plain(text).replace(",", " ").replace("|", " ").split()
        if not 1 <= number <= song.bars:
            raise InputError("chords", f"there is no bar {number}; choose from 1 to {song.bars}")
        if symbols and length % len(symbols):
            raise InputError(
                "chords", f"{quoted(text)} cannot share a bar equally; give one chord for each beat"
            )
        for place, symbol in enumerate(symbols):
            if symbol.upper() not in NO_CHORD:
                share = length // len(symbols)
                name = chord_symbol(parse_chord(symbol), key)
                spans.append(ChordSpan(name, (number - 1) * length + place * share, share))
    return merged_chords(sorted(spans, key=lambda span: span.start))
