"""Lining a file's music up with its beats and barlines, which a recorded file may ignore."""

from math import ceil, gcd

import numpy as np

from topline.errors import counted
from topline.ingest.analysis.grid import beat_offset, snap_starts
from topline.ingest.score import END, START, Notes, Score, in_order
from topline.intake.limits import check_bars
from topline.music.song import BEAT


def put_on_grid(score: Score, shift: float | None) -> None:
    moved = shift or 0
    if (
        score.played
        and score.tracks
        and (offset := beat_offset(np.vstack([track.notes for track in score.tracks])))
    ):
        adrift = abs(offset) > 2
        moved += BEAT * (offset > 0 and adrift) - offset
        if adrift:
            score.barred = False
            score.remarks.append("its notes were beside the file's beats, and were moved onto them")
    score.barred |= shift is not None
    score.delay(moved)
    rounded = 0
    for index, track in enumerate(score.tracks):
        if score.played:
            notes, count = snap_starts(track.notes)
        else:
            notes = track.notes.round()
            notes[:, END] = np.maximum(notes[:, END], notes[:, START] + 1)
            notes, count = in_order(notes), int((abs(notes - track.notes) > 0.01).any(1).sum())
        score.tracks[index] = track._replace(notes=notes)
        rounded += count
    if rounded:
        score.remarks.append(f"{counted(rounded, 'note')} off the grid rounded onto it")


def beat_ticks(score: Score) -> int:
    """The ticks in which chords may change: a quarter note, or three eighths in 6/8 and its kin."""
    compound = score.meter.endswith("/8") and score.bar_ticks % 36 == 0
    return 36 if compound else gcd(score.bar_ticks, BEAT)


def late_beats(score: Score) -> int:
    """The ticks by which to delay the music if its chords change elsewhere than at barlines."""
    beat, bar = beat_ticks(score), score.bar_ticks
    starts = np.array([start for start, chord in score.harmonies if chord])
    if len(starts) < 16 or not score.played:
        return 0
    held = np.minimum(np.diff(starts, append=starts[-1] + bar), bar)
    weight = np.bincount((starts / beat).round().astype(int) % (bar // beat), held)
    clear = weight[0] < (0.25 if score.barred else 1) * weight.max()
    return -beat * int(weight.argmax()) % bar * bool(clear)


def bar_count(score: Score, line: Notes) -> int:
    # A note let go a little late does not open another bar.
    slack = BEAT / 4 if score.played else 0
    bars = ceil(max(score.end - slack, line[:, START].max(initial=0) + 1) / score.bar_ticks - 1e-6)
    check_bars(bars)
    return bars
