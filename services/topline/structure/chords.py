"""The two-fold HMM of Shin et al. 2017: hidden two-bar chord pairs, observed parts."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np

from topline.music.progression import Bar
from topline.music.song import Part
from topline.structure.arrays import Arrays, Floats, normalised_rows
from topline.structure.symbols import CHORDS, OBSERVATIONS, TRIADS, observations

SLOW_TEMPO = 84  # below this, songs often change chord in the middle of a bar
_LEAST_SONGS = 6  # a pair in fewer training songs is scored, but never written
_CADENCES = ([(7, 0), (5, 0)], [(4, 21), (7, 21), (16, 21)])  # G or F to C; E, G or Em to Am
_TRIES = 12


def hmm(start: Floats, moves: Floats, emissions: Floats) -> Any:
    from hmmlearn.hmm import CategoricalHMM  # slow to import, and sampling does without it

    model = CategoricalHMM(len(start), n_features=emissions.shape[1], implementation="scaling")
    model.startprob_, model.transmat_, model.emissionprob_ = map(
        normalised_rows, (start, moves, emissions)
    )
    return model


class ChordModel:
    """Writes sections in one mode, as the triad of each bar."""

    def __init__(self, arrays: Arrays, minor: bool) -> None:
        mode = int(minor)
        common = np.flatnonzero(arrays.songs_with[mode] >= _LEAST_SONGS)
        self.pairs = np.stack(np.divmod(common, TRIADS), 1)
        self._pairs: list[list[int]] = self.pairs.tolist()  # far quicker to index
        self._start = arrays.start[mode, common]
        self._emissions = arrays.emissions[mode, common]
        self._moves = arrays.moves[mode][np.ix_(common, common)]
        still = np.flatnonzero(self.pairs[:, 0] == self.pairs[:, 1])
        self._moves[still, still] *= 1e-3  # four bars of one chord make a vamp, not a song
        self._closing = np.array([tuple(pair) in _CADENCES[mode] for pair in self._pairs])
        self._passing = arrays.passing
        self._evidence = lru_cache(maxsize=256)(self._backward)

    def sample(
        self,
        part: Part,
        bars: int,
        after: int | None,
        closing: bool,
        opening: Floats | None,
        rng: Random,
    ) -> list[int]:
        """States drawn from their posterior given the part. `opening` weighs the first of them."""
        evidence = self._evidence(part, bars, closing)
        for _ in range(_TRIES):
            chances, states = self._first(after, opening), []
            for ahead in evidence:
                running = (chances * ahead).cumsum()
                states.append(int(running.searchsorted(rng.random() * running[-1], side="right")))
                chances = self._moves[states[-1]]
            if len(set(self.triads(states))) >= min(bars, 3 + (bars >= 8)):
                break
        return states

    def decode(
        self, part: Part, bars: int, after: int | None, closing: bool, opening: Floats | None
    ) -> list[int]:
        """The likeliest states, by Viterbi's algorithm."""
        # A cadence is one more thing to observe, which only closing states can give.
        seen = observations(part, bars)
        emissions = np.zeros((len(self.pairs), OBSERVATIONS + 1))
        emissions[:, :-1] = self._emissions
        if closing:
            emissions[self._closing, -1] = emissions[self._closing, seen[-1]]
            emissions[self._closing, seen[-1]] = 0
            seen[-1] = OBSERVATIONS
        model = hmm(self._first(after, opening), self._moves, emissions)
        states: list[int] = model.decode(np.array(seen)[:, None], algorithm="viterbi")[1].tolist()
        return states

    def triads(self, states: Sequence[int]) -> list[int]:
        return [triad for state in states for triad in self._pairs[state]]

    def with_passing_chords(self, triads: list[int], tempo: float, rng: Random | None) -> list[Bar]:
        """Split some bars, as real songs do between the same two chords. The last stays whole."""
        bars: list[Bar] = []
        seconds: dict[tuple[int, int], int] = {}  # a move that comes back is filled in alike
        for triad, following in pairwise(triads):
            if (triad, following) not in seconds:
                chances = self._passing[int(tempo < SLOW_TEMPO), triad, following]
                running = chances.cumsum()
                drawn = (
                    running.searchsorted(rng.random() * running[-1]) if rng else chances.argmax()
                )
                seconds[triad, following] = int(drawn)
            first, second = CHORDS[triad], CHORDS[seconds[triad, following]]
            bars.append((first, first, second, second))
        last = CHORDS[triads[-1]]
        return [*bars, (last, last, last, last)]

    def _first(self, after: int | None, opening: Floats | None) -> Floats:
        """The weight of each state at a section's start."""
        chances: Floats = self._start if after is None else self._moves[after]
        return chances if opening is None else chances * opening

    def _backward(self, part: Part, bars: int, closing: bool) -> list[Floats]:
        """For each place, how well each state explains what is observed from there on."""
        ahead = self._closing if closing else np.ones(len(self.pairs))
        evidence = []
        for seen in reversed(observations(part, bars)):
            evidence.append(normalised_rows(self._emissions[:, seen] * ahead))
            ahead = (self._moves * evidence[-1]).sum(1)
        return evidence[::-1]
