"""Where a clip starts, and the one treatment that every clip gets. Bars count from 0."""

from math import ceil
from statistics import fmean

from msgspec.structs import replace

from topline.music.song import (
    BEAT,
    SIXTEENTH,
    ChordSpan,
    Note,
    Part,
    Section,
    Song,
    single_line,
)

_MIDDLE = 69  # every melody moves by octaves to lie nearest this pitch


def ticks_in(song: Song, seconds: float) -> int:
    return ceil(seconds * song.tempo / 60 * BEAT)


def openings(song: Song, seconds: float, part: Part | None) -> list[int]:
    """The bars at which material is first heard, and singing goes on for `seconds`."""
    bar, length = song.bar_ticks, ticks_in(song, seconds)
    spans = list(song.spans())
    with_notes = {note.start // bar for note in song.melody}
    found: dict[str, int] = {}
    for section, start, _ in spans:
        end = start + length
        bars = range(start // bar, ceil(end / bar))
        if (
            part in (None, section.part)
            and end <= song.ticks
            and all(other.sung for other, first, last in spans if first < end and last > start)
            and 2 * len(with_notes.intersection(bars)) > len(bars)
        ):
            found.setdefault(section.label, bars.start)
    return list(found.values())


def plain_clip(song: Song, first_bar: int, seconds: float, backing: str) -> Song:
    """One line on sixteenths in one register, as a nameless verse so that the band plays evenly."""
    bar, length = song.bar_ticks, ticks_in(song, seconds)
    start = first_bar * bar
    notes = []
    for note in song.melody:
        onset, end = (_on_grid(tick - start) for tick in (note.start, note.end))
        if 0 <= onset < length:
            notes.append(Note(note.pitch, onset, min(max(end - onset, SIXTEENTH), bar)))
    shift = 12 * round((_MIDDLE - fmean(note.pitch for note in notes)) / 12) if notes else 0
    bars = ceil(length / bar) + 1  # room for the last note
    section = next(section for section, _, end in song.spans() if end > start)
    return Song(
        key=str(song.key_of(section)),
        tempo=song.tempo,
        meter=song.meter,
        style="plain" if backing == "none" else backing,
        sections=[Section("verse", "A", bars)],
        chords=_chords_between(song, start, start + bars * bar),
        melody=single_line(replace(note, pitch=note.pitch + shift) for note in notes),
    )


def _on_grid(tick: int) -> int:
    return (tick + SIXTEENTH // 2) // SIXTEENTH * SIXTEENTH


def _chords_between(song: Song, start: int, end: int) -> list[ChordSpan]:
    cut = ((span.symbol, max(span.start, start), min(span.end, end)) for span in song.chords)
    return [
        ChordSpan(name, first - start, last - first) for name, first, last in cut if first < last
    ]
