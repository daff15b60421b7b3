"""How well the structure models explain songs that they were not fitted on."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from topline.music.song import Song
from topline.structure.arrays import Arrays
from topline.structure.chords import hmm
from topline.structure.harmonising import likeliest_halves
from topline.structure.symbols import TONICS, chart_of


def chord_nats(arrays: Arrays, songs: Sequence[Song]) -> tuple[float, float]:
    """Nats a bar for the songs' triads given their form: the HMM's, and a bigram's.

    The bigram was fitted on the same songs, for each mode, with the same smoothing.
    """
    ours = theirs = bars = 0.0
    for chart in map(chart_of, songs):
        mode = int(chart.minor)
        model = hmm(arrays.start[mode], arrays.moves[mode], arrays.emissions[mode])
        states, seen = np.array(list(chart.pairs())).T
        joint = (
            np.log(model.startprob_[states[0]])
            + np.log(model.transmat_[states[:-1], states[1:]]).sum()
            + np.log(model.emissionprob_[states, seen]).sum()
        )
        ours += model.score(seen[:, None]) - joint
        # The HMM also pays for the copy that pads an odd section; the bigram is spared that.
        triads = [TONICS[mode], *chart.halves[::2]]
        theirs -= sum(np.log(arrays.bigram[mode][move]) for move in pairwise(triads))
        bars += len(triads) - 1
    return ours / bars, theirs / bars


def harmonising_accuracy(arrays: Arrays, songs: Sequence[Song]) -> tuple[float, float]:
    """The share of sung half bars given their own triad, and the share that the tonic gets."""
    hits = []
    for song in songs:
        chart = chart_of(song)
        sung = np.repeat([s.sung for s in song.sections], [2 * s.bars for s in song.sections])
        guesses = [likeliest_halves(arrays, song), [TONICS[chart.minor]] * len(sung)]
        hits.append((np.array(guesses) == chart.halves)[:, sung])
    ours, tonic = np.concatenate(hits, 1).mean(1)
    return float(ours), float(tonic)
