"""Two bars of melody as 32 sixteenths. A step holds the pitch that starts there, HOLD or REST."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from topline.music.song import BAR, SIXTEENTH, Note, Song, normalised, single_line

STEPS = 32
REST, HOLD = -2, -1
MIDDLE = 68  # the models hear every phrase in the octave round this pitch

Grids = NDArray[np.int8]  # (..., STEPS)
Floats = NDArray[np.float64]


def grid_of(notes: Iterable[Note]) -> Grids:
    """Notes rounded to sixteenths, one at a time, and cut at the end of the second bar."""
    grid = np.full(STEPS, REST, np.int8)
    for note in single_line(notes):
        first = min((note.start + SIXTEENTH // 2) // SIXTEENTH, STEPS - 1)
        grid[first : (note.end + SIXTEENTH // 2) // SIXTEENTH] = HOLD
        grid[first] = note.pitch
    return grid


def notes_of(grid: Grids) -> list[Note]:
    steps = grid.tolist()
    edges = [at for at, step in enumerate(steps) if step != HOLD]
    return [
        Note(steps[start], start * SIXTEENTH, (end - start) * SIXTEENTH)
        for start, end in zip(edges, [*edges[1:], STEPS], strict=True)
        if steps[start] != REST
    ]


def contour(grids: Grids) -> Grids:
    """The pitch at every step. A rest keeps the last pitch, and an opening rest takes the first."""
    onsets = grids >= 0
    latest = np.where(onsets, np.arange(STEPS), onsets.argmax(-1, keepdims=True))
    return np.take_along_axis(grids, np.maximum.accumulate(latest, -1), -1)


def transposed(grids: Grids, semitones: int | NDArray[np.int64]) -> Grids:
    return np.where(grids >= 0, np.clip(grids.astype(int) + semitones, 0, 127), grids).astype("i1")


def octaves_to(grids: Grids, pitch: float) -> NDArray[np.int64]:
    """The whole octaves, in semitones, that bring each melody nearest to `pitch`. (..., 1)"""
    octaves: NDArray[np.int64] = np.rint((pitch - contour(grids).mean(-1, keepdims=True)) / 12)
    return 12 * octaves.astype(np.int64)


def centred(grids: Grids) -> Grids:
    return transposed(grids, octaves_to(grids, MIDDLE))


def is_usable(song: Song) -> bool:
    return song.bar_ticks == BAR and bool(song.melody) and not song.origin.get("doubtful")


def phrases(songs: Iterable[Song], hop: int = 2 * BAR) -> Grids:
    """Every two sung bars that hold a note, `hop` ticks apart, centred in C major or A minor."""
    found = [grid for song in songs if is_usable(song) for grid in _windows(song, hop)]
    return centred(np.array(found, np.int8).reshape(-1, STEPS))


def _windows(song: Song, hop: int) -> Iterator[Grids]:
    song = normalised(song)
    for section, start, end in song.spans():
        if not section.sung:
            continue
        sung = [note for note in song.melody if start <= note.start < end]
        for at in range(start, end - 2 * BAR + 1, hop):
            inside = [note for note in sung if at <= note.start < at + 2 * BAR]
            if inside:
                yield grid_of(Note(n.pitch, n.start - at, n.duration) for n in inside)
