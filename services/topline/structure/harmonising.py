"""Chords for a bare melody: Viterbi over half bars' triads, observing the notes sung in each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from topline.music.chord import chord_symbol
from topline.music.key import parse_key
from topline.music.song import BEAT, ChordSpan, Note, Song, merged_chords, normalised, parse_meter
from topline.structure.arrays import Arrays, Floats
from topline.structure.symbols import CHORDS, TONICS, TRIADS

_TRUST = 1.8  # how many independent draws a beat of melody is worth
_HOME = 2.0  # nats in favour of ending on the tonic


def sung_classes(melody: Sequence[Note], cells: int, cell_ticks: int) -> Floats:
    """(cells, 12): beats of each pitch class. A note's first beat says the most about its chord."""
    beats = np.zeros((cells, 12))
    for note in melody:
        for cell in range(note.start // cell_ticks, min(-(-note.end // cell_ticks), cells)):
            ticks = min(note.end, (cell + 1) * cell_ticks) - max(note.start, cell * cell_ticks)
            on_the_change = note.start <= cell * cell_ticks
            beats[cell, note.pitch % 12] += min(ticks / BEAT, 1.5) + 0.5 * on_the_change
    return beats


def fit_of_triads(arrays: Arrays, beats: Floats) -> Floats:
    """(cells, TRIADS): the log-likelihood of each cell's notes under each triad."""
    fit: Floats = _TRUST * beats @ np.log(arrays.tones).T
    return fit


def likeliest_halves(arrays: Arrays, song: Song) -> list[int]:
    """The triad of each half bar. Bars of three or five beats are not split."""
    from hmmlearn.base import BaseHMM

    class Harmony(BaseHMM):  # type: ignore[misc]
        def _compute_log_likelihood(self, fit: Floats) -> Floats:
            return fit

    minor = parse_key(song.key).minor
    cell = song.bar_ticks // 2
    fit = fit_of_triads(arrays, sung_classes(normalised(song).melody, 2 * song.bars, cell))
    fit[-1, TONICS[minor]] += _HOME
    into_first, into_second = arrays.half_moves[int(minor)]
    if parse_meter(song.meter)[0] % 2 or cell < 2 * BEAT - BEAT // 2:
        into_second = np.eye(TRIADS)
    never = np.zeros((TRIADS, TRIADS))
    model: Any = Harmony(2 * TRIADS)  # states: the triads of first halves, then of second halves
    model.transmat_ = np.block([[never, into_second], [into_first, never]])
    model.transmat_ /= model.transmat_.sum(1, keepdims=True)
    opening = into_first[TONICS[minor]] + np.eye(TRIADS)[TONICS[minor]]
    model.startprob_ = np.append(opening / opening.sum(), never[0])
    halves: list[int] = (model.decode(np.tile(fit, 2), algorithm="viterbi")[1] % TRIADS).tolist()
    return halves


def harmonised(arrays: Arrays, song: Song) -> Song:
    halves, cell = likeliest_halves(arrays, song), song.bar_ticks // 2
    spans = []
    for section, start, end in song.spans():
        key = song.key_of(section)
        for time in range(start, end, cell):
            chord = CHORDS[halves[time // cell]].transposed(key.shift)
            spans.append(ChordSpan(chord_symbol(chord, key), time, cell))
    return replace(song, chords=merged_chords(spans))
