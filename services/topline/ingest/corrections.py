"""A song with its user's labels applied."""

from typing import Any

import msgspec
from msgspec.structs import replace

from topline.errors import InputError, quoted
from topline.intake.labels import Labels
from topline.intake.text import as_title
from topline.music.chord import NO_CHORD, chord_symbol, parse_chord
from topline.music.form import parse_form
from topline.music.key import Key, parse_key
from topline.music.pitch import plain
from topline.music.song import ChordSpan, Section, Song, merged_chords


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
        title=as_title(labels.title or "") or song.title,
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


def _keys_by_bar(song: Song) -> list[Key]:
    return [song.key_of(section) for section in song.sections for _ in range(section.bars)]


def _in_key(song: Song, key: Key) -> Song:
    """Rename the song's key. No note moves, and sections in other keys keep them."""
    sections = [replace(s, key=None if s.key == str(key) else s.key) for s in song.sections]
    song = replace(song, key=str(key), sections=sections)
    keys = _keys_by_bar(song)
    chords = [
        replace(
            span, symbol=chord_symbol(parse_chord(span.symbol), keys[span.start // song.bar_ticks])
        )
        for span in song.chords
    ]
    return replace(song, chords=chords)


def _with_bars(song: Song, bars: dict[int, str]) -> list[ChordSpan]:
    length, keys = song.bar_ticks, _keys_by_bar(song)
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
                name = chord_symbol(parse_chord(symbol), keys[number - 1])
                spans.append(ChordSpan(name, (number - 1) * length + place * share, share))
    return merged_chords(sorted(spans, key=lambda span: span.start))
