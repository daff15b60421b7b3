"""Fitting the structure models. Every state is labelled in the data, so fitting is counting."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from topline.music.song import PARTS, Song, normalised
from topline.structure.arrays import Arrays, Floats, normalised_rows
from topline.structure.chords import SLOW_TEMPO
from topline.structure.forms import BLOCKS, LENGTHS, block_state, blocks
from topline.structure.harmonising import sung_classes
from topline.structure.symbols import OBSERVATIONS, STATES, TRIADS, Chart, chart_of

_DISCOUNT = 0.9


def fit(songs: Sequence[Song]) -> Arrays:
    charts = [chart_of(song) for song in songs]
    modes = [[chart for chart in charts if chart.minor == minor] for minor in (False, True)]
    hmms = [_chord_hmm(own, charts) for own in modes]
    start, moves, emissions, songs_with, bigrams = map(np.stack, zip(*hmms, strict=True))
    return Arrays(
        *_form_chain(songs),
        start,
        moves,
        emissions,
        songs_with,
        bigrams,
        _passing_chords(songs, charts),
        np.stack([_half_moves(own) for own in modes]),
        _tones(songs, charts),
    )


def counted(shape: tuple[int, ...], songs: Sequence[Sequence[tuple[int, ...]]]) -> Floats:
    """Counts in which a song's repeats weigh less and less, so that one loop is not a habit."""
    counts = np.zeros(shape)
    for events in filter(None, songs):
        distinct, times = np.unique(np.array(events), axis=0, return_counts=True)
        counts[tuple(distinct.T)] += np.sqrt(times)
    return counts


def backed_off(counts: Floats, fallback: Floats) -> Floats:
    """Interpolated absolute discounting along the last axis."""
    kept = np.maximum(counts - _DISCOUNT * np.sqrt(counts), 0)
    freed = (counts - kept).sum(-1, keepdims=True) + 1
    return normalised_rows(kept + freed * fallback)


def bigram(charts: Sequence[Chart]) -> Floats:
    """(TRIADS, TRIADS): each bar's triad, given the one before."""
    counts = counted((TRIADS, TRIADS), [list(pairwise(chart.halves[::2])) for chart in charts])
    return backed_off(counts, normalised_rows(counts.sum(0) + 1))


def _trigram(charts: Sequence[Chart], fallback: Floats) -> Floats:
    bars = [chart.halves[::2] for chart in charts]
    triples = [list(zip(b, b[1:], b[2:], strict=False)) for b in bars]
    return backed_off(counted((TRIADS,) * 3, triples), fallback)


def _chord_hmm(own: Sequence[Chart], everything: Sequence[Chart]) -> tuple[Floats, ...]:
    """Rare pairs lean on trigrams, and those on bigrams and on the relative mode."""
    trigram = _trigram(own, (bigram(own) + _trigram(everything, bigram(own))) / 2)
    by_trigrams = np.einsum("abc,bcd->abcd", trigram, trigram).reshape(STATES, STATES)
    loops = 0.85 * by_trigrams + 0.15 * np.eye(STATES)  # any pair may simply be played again
    pairs = [list(chart.pairs()) for chart in own]
    states = [[state for state, _ in song] for song in pairs]
    seen = counted((STATES, OBSERVATIONS), pairs)
    by_triad = seen.reshape(TRIADS, TRIADS, -1)
    overall = normalised_rows(seen.sum(0) + 1)
    first, second = (normalised_rows(by_triad.sum(axis) + 30 * overall) for axis in (1, 0))
    likely = normalised_rows(first[:, None] * second / overall).reshape(STATES, -1)
    return (
        backed_off(
            counted((STATES,), [[(song[0],)] for song in states]),
            normalised_rows(seen.sum(1) + 0.05),
        ),
        backed_off(counted((STATES, STATES), [list(pairwise(song)) for song in states]), loops),
        normalised_rows(seen + 60 * likely),
        np.bincount([s for song in states for s in set(song)], minlength=STATES).astype(float),
        bigram(own),
    )


def _form_chain(songs: Sequence[Song]) -> tuple[Floats, Floats]:
    moves = np.zeros((BLOCKS + 1, BLOCKS + 1))
    moves[:, BLOCKS] = 0.01
    lengths = np.zeros((len(PARTS), len(LENGTHS))) + 0.01
    for song in songs:
        state, choruses = BLOCKS, 0
        for part, bars in blocks([(section.part, section.bars) for section in song.sections]):
            moves[state, block_state(part, choruses)] += 1
            state = block_state(part, choruses)
            choruses += part == "chorus"
            lengths[PARTS.index(part), np.abs(np.log(np.array(LENGTHS) / bars)).argmin()] += 1
        moves[state, BLOCKS] += 1
    return normalised_rows(moves), normalised_rows(lengths)


def _passing_chords(songs: Sequence[Song], charts: Sequence[Chart]) -> Floats:
    events = [
        [
            (int(song.tempo < SLOW_TEMPO), first, following, second)
            for first, second, following in zip(h[::2], h[1::2], h[2::2], strict=False)
        ]
        for song, h in zip(songs, (chart.halves for chart in charts), strict=True)
    ]
    counts = counted((2, TRIADS, TRIADS, TRIADS), events)
    usual = counts > np.maximum(0.05 * counts.sum(-1, keepdims=True), 6)
    return normalised_rows(counts * usual + np.eye(TRIADS)[:, None])


def _half_moves(charts: Sequence[Chart]) -> Floats:
    events = [[(1 - n % 2, *move) for n, move in enumerate(pairwise(c.halves))] for c in charts]
    counts = np.zeros((2, TRIADS, TRIADS))
    np.add.at(counts, tuple(np.array([event for song in events for event in song]).T), 1)
    return normalised_rows(counts + 20 * normalised_rows(counts.sum((0, 1)) + 1))


def _tones(songs: Sequence[Song], charts: Sequence[Chart]) -> Floats:
    beats = np.zeros((TRIADS, 12))
    for song, chart in zip(songs, charts, strict=True):
        sung = sung_classes(normalised(song).melody, len(chart.halves), song.bar_ticks // 2)
        np.add.at(beats, chart.halves, sung)
    # A rare triad borrows from all triads of its quality, moved to its root.
    roots = np.arange(TRIADS)[:, None] % 12
    above_root = np.take_along_axis(beats, (np.arange(12) + roots) % 12, 1)
    pooled = normalised_rows(above_root.reshape(2, 12, 12).sum(1) + 1).repeat(12, 0)
    return normalised_rows(beats + 50 * np.take_along_axis(pooled, (np.arange(12) - roots) % 12, 1))
