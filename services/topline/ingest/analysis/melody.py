"""Parting a file's notes into its melody and all the rest."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topline.ingest.analysis.melody_line import melody_line
from topline.ingest.analysis.melody_track import likeliest_melody, overlap, stated_melody
from topline.ingest.score import PITCH, START, Notes, Track, among, in_order


class Melody(NamedTuple):
    line: Notes  # one note to an onset
    backing: Notes
    tracks: list[int]  # that it came from
    sureness: float | None  # None where the file or the user said


def find_melody(tracks: Sequence[Track], chosen: Sequence[int], notated: bool) -> Melody:
    """`chosen` are the user's tracks, if any. A notated voice never holds its own accompaniment."""
    stated = stated_melody(tracks)
    sureness = None
    if not chosen:
        options = stated or list(range(len(tracks)))
        chosen = options
        if len(options) > 1 and not _take_turns([tracks[index].notes for index in options]):
            best, sureness = likeliest_melody([tracks[index].notes for index in options])
            chosen = [options[best]]
    notes = in_order(np.vstack([tracks[index].notes for index in chosen]))
    others = [track.notes for index, track in enumerate(tracks) if index not in chosen]
    line = _top_line(notes)
    accompanied = bool(others) and chosen[0] in stated
    if not notated and overlap(notes) > (0.5 if accompanied else 0.05):
        heard, chance = melody_line(notes)
        # With next to nothing that sounds like singing, the top line is the best there is.
        if len(heard) > 0.15 * len(line):
            line = _with_clear_register(notes, heard)
        sureness = (sureness or 1) * (chance if len(heard) > 0.15 * len(line) else 0.5)
    backing = in_order(np.vstack([notes[~among(notes, line)], *others]))
    return Melody(line, backing, list(chosen), sureness)


def _take_turns(tracks: Sequence[Notes]) -> bool:
    """Whether the tracks make one line between them."""
    notes = in_order(np.vstack(tracks))
    return bool(np.diff(notes[:, START]).all()) and overlap(notes) == 0


def _top_line(notes: Notes) -> Notes:
    return notes[np.flatnonzero(np.diff(notes[:, START], append=np.inf))]


def _with_clear_register(notes: Notes, heard: Notes) -> Notes:
    """Where a tune has the top register to itself, every note there belongs to it."""

    def alone_from(pitch: int) -> bool:
        upper = notes[notes[:, PITCH] >= pitch]
        return not len(upper) or overlap(upper) == 0

    if not alone_from(int(np.quantile(heard[:, PITCH], 0.2))):
        return heard
    floor = max(bisect_left(range(128), True, key=alone_from), heard[:, PITCH].min() - 2)
    return _top_line(in_order(np.vstack([heard, notes[notes[:, PITCH] >= floor]])))
