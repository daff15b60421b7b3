"""Ordinary musical statistics of a melody, on a grid of sixteenths in 4/4.

Every function returns named numbers, with 0 where there is nothing to measure. Pitch classes are
taken in C major or A minor; heights are as they sound.
"""

import zlib
from bisect import bisect_right
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topline.music.chord import parse_chord
from topline.music.song import BAR, SIXTEENTH, Song, single_line

Statistics = dict[str, float]
NoteTable = NDArray[np.void]
NOTE = np.dtype(
    [(name, int) for name in ("start", "length", "pitch", "degree", "on_chord", "above_root")]
)
PHRASE_BARS = 8
_SCALE = (0, 2, 4, 5, 7, 9, 11)


def note_table(song: Song) -> NoteTable:
    """The top line, with each note's place in key and chord. With no chord `above_root` is 12."""
    shifts = np.repeat(
        [song.key_of(s).shift for s in song.sections], [s.bars for s in song.sections]
    )
    chord_starts = [span.start for span in song.chords]
    rows = []
    for note in single_line(song.melody):
        place = bisect_right(chord_starts, note.start) - 1
        sounding = place >= 0 and note.start < song.chords[place].end
        chord = parse_chord(song.chords[place].symbol) if sounding else None
        rows.append((
            round(note.start / SIXTEENTH),
            max(round(note.duration / SIXTEENTH), 1),
            note.pitch,
            (note.pitch - shifts[note.start // song.bar_ticks]) % 12,
            bool(chord and note.pitch % 12 in chord.tones),
            (note.pitch - chord.root) % 12 if chord else 12,
        ))  # fmt: skip
    return np.array(rows, NOTE)


def between(notes: NoteTable, start: int, end: int) -> NoteTable:
    """The notes that start within two ticks, timed from the first."""
    first = start // SIXTEENTH
    inside = notes[(notes["start"] >= first) & (notes["start"] < end // SIXTEENTH)].copy()
    inside["start"] -= first
    return inside


def phrase_spans(song: Song) -> list[tuple[int, int]]:
    """Eight sung bars from the start of a section, as often as they fit without overlapping."""
    silent = [(start, end) for section, start, end in song.spans() if not section.sung]
    spans: list[tuple[int, int]] = []
    for _, start, _ in song.spans():
        end = start + PHRASE_BARS * BAR
        clear = end <= song.ticks and not any(a < end and start < b for a, b in silent)
        if clear and (not spans or spans[-1][1] <= start):
            spans.append((start, end))
    return spans


def melody_statistics(notes: NoteTable, bars: int) -> Statistics:
    pitch, start, length = notes["pitch"], notes["start"], notes["length"]
    leaps, gaps = np.diff(pitch), np.diff(start)
    rests, turns = gaps - length[:-1], np.sign(leaps[leaps != 0])
    big = np.flatnonzero(np.abs(leaps[:-1]) >= 5)
    breaths = np.flatnonzero((rests >= 3) | (gaps >= 8))
    per_bar = np.bincount(start // 16, minlength=bars)
    figures = {
        "notes a bar": len(notes) / bars,
        "notes a bar sd": _sd(per_bar),
        "empty bars": _mean(per_bar == 0),
        "sounding": length.sum() / (16 * bars),
        "pitch mean": _mean(pitch),
        "pitch sd": _sd(pitch),
        "range": np.ptp(pitch) if len(pitch) else 0,
        "highest": pitch.max(initial=0),
        "on the highest": _mean(pitch == pitch.max(initial=0)),
        "distinct pitches": len(set(pitch)),
        "in scale": _mean(np.isin(notes["degree"], _SCALE)),
        "on chord": _mean(notes["on_chord"]),
        "on chord, on the beat": _mean(notes["on_chord"][start % 4 == 0]),
        "on chord, long": _mean(notes["on_chord"][length >= 4]),
        "leap mean": _mean(np.abs(leaps)),
        "leap most": np.abs(leaps).max(initial=0),
        "turns": _mean(turns[1:] != turns[:-1]),
        "turns after a leap": _mean(leaps[big] * leaps[big + 1] < 0),
        "length mean": _mean(length),
        "length sd": _sd(length),
        "length most": length.max(initial=0),
        "rest most": rests.max(initial=0),
        "breaths a bar": len(breaths) / bars,
        "breath spacing sd": _sd(np.diff(start[breaths])),
        "over barlines": _mean(start % 16 + length > 16),
        "last length": _mean(length[-1:]),
        "last on chord": _mean(notes["on_chord"][-1:]),
        "compressed": len(zlib.compress(np.stack([leaps, gaps], 1).astype(np.int8).tobytes()))
        / (len(notes) + 1),
    }
    for name, values, edges in (
        ("degree", notes["degree"], range(13)),
        ("above root", notes["above_root"], range(13)),
        ("leap", leaps, (-99, -7, -4, -2, 0, 1, 3, 5, 8, 12, 99)),
        ("place", start % 16, range(17)),
        ("length", length, (1, 2, 3, 4, 5, 7, 9, 13, 16, 17, 999)),
        ("gap", gaps, (1, 2, 3, 4, 5, 7, 9, 17, 999)),
        ("rest", rests, (0, 1, 2, 3, 5, 9, 999)),
    ):
        shares = np.histogram(values, edges)[0] / max(len(values), 1)
        figures |= {f"{name} {edge}": share for edge, share in zip(edges, shares, strict=False)}
        figures[f"{name} entropy"] = -np.sum(shares * np.log(shares + 1e-9))
    for name, values in (("pitches", pitch), ("leaps", leaps), ("gaps", gaps), ("lengths", length)):
        figures |= {f"distinct runs of {n} {name}": _distinct(values, n) for n in (2, 4, 8)}
    for lag in (8, 16, 32, 64):
        earlier = notes[start < 16 * bars - lag].copy()
        earlier["start"] += lag
        for name, share in likeness(earlier, notes[start >= lag]).items():
            figures[f"{name} at lag {lag}"] = share
    return {name: float(value) for name, value in figures.items()}


def phrases(song: Song) -> list[NoteTable]:
    notes = note_table(song)
    return [between(notes, *span) for span in phrase_spans(song)]


def phrase_statistics(song: Song) -> list[Statistics]:
    return [melody_statistics(phrase, PHRASE_BARS) for phrase in phrases(song)]


def song_statistics(song: Song) -> Statistics:
    """The statistics of the whole melody, and of how its sections relate."""
    notes = note_table(song)
    parts = [(s, between(notes, start, end)) for s, start, end in song.spans() if s.sung]
    figures = melody_statistics(notes, song.bars)
    pairs = [(a.label == b.label, likeness(x, y)) for (a, x), (b, y) in combinations(parts, 2)]
    for name in ("same onsets", "same notes", "same words"):
        for relation, same in (("repeats", True), ("others", False)):
            shares = [alike[name] for labels, alike in pairs if labels == same] or [0.0]
            figures[f"{relation}: {name}"] = _mean(shares)
            figures[f"{relation}: {name}, least"] = min(shares)
            figures[f"{relation}: {name}, most"] = max(shares)
            figures[f"{relation}: {name}, wholly"] = _mean(np.array(shares) == 1)
    heights = [_mean(own["pitch"]) for _, own in parts if len(own)]
    chorus, verse = (
        _mean([pitch for s, own in parts if s.part == part for pitch in own["pitch"]])
        for part in ("chorus", "verse")
    )
    return figures | {
        "sections' height sd": _sd(heights),
        "sections' height change": _mean([abs(b - a) for a, b in pairwise(heights)]),
        "sections' density sd": _sd([len(own) / s.bars for s, own in parts]),
        "sections' length sd": _sd([_mean(own["length"]) for _, own in parts]),
        "chorus lift": chorus - verse if chorus and verse else 0,
        "unsung notes": len(notes) - sum(len(own) for _, own in parts),
        "ends on the tonic": _mean(notes["degree"][-1:] == 9 * song.key.endswith("minor")),
    }


def likeness(first: NoteTable, second: NoteTable) -> Statistics:
    """The share of notes in common: by onset, with pitch, and with pitch and length."""
    shares = {}
    for name, fields in (
        ("same onsets", ["start"]),
        ("same notes", ["start", "pitch"]),
        ("same words", ["start", "pitch", "length"]),
    ):
        one, other = set(first[fields].tolist()), set(second[fields].tolist())
        shares[name] = len(one & other) / max(len(one | other), 1)
    return shares


def _distinct(values: NDArray[Any], run: int) -> float:
    items = values.tolist()
    runs = [tuple(items[start : start + run]) for start in range(len(items) - run + 1)]
    return len(set(runs)) / max(len(runs), 1)


def _mean(values: Sequence[Any] | NDArray[Any]) -> float:
    return float(np.mean(values)) if len(values) else 0.0


def _sd(values: Sequence[Any] | NDArray[Any]) -> float:
    return float(np.std(values)) if len(values) else 0.0
