"""The paper's two-hot condition: a window's chords, and the part of the song that it is in."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import torch
from torch import Tensor, nn

from topline.music.chord import QUALITIES, Chord, chord_symbol, parse_chord
from topline.music.key import Key
from topline.music.song import BAR, SIXTEENTH, SUNG_PARTS, Song

_QUALITIES = list(QUALITIES)[:4]  # major, minor, diminished, augmented
# A triad for each bar, as 12 * quality + root. It is a pair wherever a window is the paper's.
Pair = tuple[int, ...]


class Condition(NamedTuple):
    start: int  # in slots
    slots: int
    shift: int  # sounding pitch less model pitch, octaves aside
    section: int
    part: int
    pair: Pair


def conditions(song: Song, bars: int = 2) -> list[Condition]:
    """One for each window of the sung sections. A short last window repeats its last chord.

    A bar's chord is the one that sounds longest in it, or the tonic if none does.
    """
    starts = [span.start for span in song.chords]
    tonic = 21 if song.key.endswith("minor") else 0

    def triad(start: int, end: int, shift: int) -> int:
        longest, symbol = 0, None
        for span in song.chords[max(bisect_left(starts, start) - 1, 0) : bisect_left(starts, end)]:
            if (ticks := min(span.start + span.duration, end) - max(span.start, start)) > longest:
                longest, symbol = ticks, span.symbol
        return _triad(symbol, shift) if symbol else tonic

    found = []
    for place, (section, first, end) in enumerate(song.spans()):
        if not section.sung:
            continue
        shift, part = song.key_of(section).shift, SUNG_PARTS.index(section.part)
        triads = [triad(bar, min(bar + BAR, end), shift) for bar in range(first, end, BAR)]
        triads += triads[-1:] * (-len(triads) % bars)
        for bar in range(0, len(triads), bars):
            start, pair = first + bar * BAR, tuple(triads[bar : bar + bars])
            slots = min(bars * BAR, end - start) // SIXTEENTH
            found.append(Condition(start // SIXTEENTH, slots, shift, place, part, pair))
    return found


def commonest_pairs(seen: Iterable[Condition]) -> list[Pair]:
    return [pair for pair, _ in Counter(condition.pair for condition in seen).most_common()]


class Conditioned(nn.Module):
    """A network that takes the two-hot condition. Its chord pairs are stored with its weights."""

    def __init__(self, pairs: int, bars: int) -> None:
        super().__init__()
        self.bars, self.condition_size = bars, pairs + len(SUNG_PARTS)
        self.pairs: Tensor  # (pairs, bars), commonest first
        self.register_buffer("pairs", torch.zeros(pairs, bars, dtype=torch.int16))

    def hot_bits(self, asked: Sequence[Condition]) -> Tensor:
        """(conditions, 2): which two places of each two-hot vector are set."""
        known = len(self.pairs)
        bits = [(self._pair_index(c.pair), known + c.part) for c in asked]
        return torch.tensor(bits, dtype=torch.long, device=self.pairs.device).reshape(-1, 2)

    def two_hot(self, bits: Tensor) -> Tensor:
        return torch.zeros(len(bits), self.condition_size, device=bits.device).scatter_(1, bits, 1)

    def stand_ins(self, asked: Sequence[Condition]) -> dict[str, str]:
        """The pairs that were never trained on, each with the one used in its place."""
        used = {c.pair: self._known_pairs[self._pair_index(c.pair)] for c in asked}
        return {_name(pair): _name(other) for pair, other in used.items() if pair != other}

    def _pair_index(self, pair: Pair) -> int:
        """A pair that was never trained on gets the known one that shares most tones with it.

        Ties go to the same roots, and then to the commoner pair.
        """
        if pair not in self._pair_indexes:
            distances = [sum(map(_distance, pair, other)) for other in self._known_pairs]
            self._pair_indexes[pair] = distances.index(min(distances))
        return self._pair_indexes[pair]

    @cached_property
    def _known_pairs(self) -> list[Pair]:
        return [tuple(pair) for pair in self.pairs.tolist()]

    @cached_property
    def _pair_indexes(self) -> dict[Pair, int]:
        return {pair: index for index, pair in enumerate(self._known_pairs)}


@cache
def _triad(symbol: str, shift: int) -> int:
    chord = parse_chord(symbol).transposed(-shift).triad()
    return 12 * _QUALITIES.index(chord.quality) + chord.root


def _chord(triad: int) -> Chord:
    return Chord(triad % 12, _QUALITIES[triad // 12], triad % 12)


@cache
def _name(pair: Pair) -> str:
    return " ".join(chord_symbol(_chord(triad), Key(0, minor=False)) for triad in pair)


@cache
def _distance(triad: int, other: int) -> float:
    first, second = _chord(triad), _chord(other)
    return len(set(first.tones) ^ set(second.tones)) + (first.root != second.root) / 4
