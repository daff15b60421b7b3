"""How dissonant and how busy a band is.

Two notes that sound in the same sixteenth are a pair. They clash if they are a semitone apart in
any octave: a minor second, a major seventh, a minor ninth. A clash rate is the share of pairs that
clash, so playing less does not lower it.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topline.melody.sixteenths import BAR_SLOTS, slot_of, slots_in
from topline.music.song import Note, Song

Counts = NDArray[np.int_]
CLASH = 1  # semitones


class Tally(NamedTuple):
    """One song's counts. Those by track are of bass, keys and counter-melody."""

    with_melody: Counts  # (tracks, 7): pairs, by their interval from 0 to 6 semitones
    within_band: Counts  # (7,): the same, between notes of different tracks
    sung_bars: float  # the rest is counted in these
    notes: Counts  # (tracks,)
    sounding: Counts  # (tracks,): sixteenths, summed over notes


def tally(song: Song) -> Tally:
    assert song.band
    slots = slots_in(song)
    sung = np.zeros(slots + 1, bool)
    for section, start, end in song.spans():
        sung[slot_of(start) : slot_of(end)] = section.sung
    melody, *band = (_roll(notes, slots) for notes in (song.melody, *song.band.tracks))
    return Tally(
        np.array([_pairs(melody, roll) for roll in band]),
        np.sum([_pairs(*two) for two in combinations(band, 2)], axis=0),
        sung.sum() / BAR_SLOTS,
        np.array([sung[[slot_of(n.start) for n in notes]].sum() for notes in song.band.tracks]),
        np.array([roll[sung[:-1]].sum() for roll in band]),
    )


def _roll(notes: Sequence[Note], slots: int) -> Counts:
    """(sixteenths, 12): how many notes of each pitch class sound."""
    keys = np.zeros((slots, 11 * 12), bool)
    for note in notes:
        start = slot_of(note.start)
        keys[start : max(slot_of(note.end), start + 1), note.pitch] = True
    return np.asarray(keys.reshape(slots, -1, 12).sum(1))


def _pairs(first: Counts, second: Counts) -> Counts:
    steps = (np.arange(12)[:, None] - np.arange(12)) % 12
    intervals = np.minimum(steps, 12 - steps)
    return np.bincount(intervals.ravel(), (first.T @ second).ravel()).astype(int)
