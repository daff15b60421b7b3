"""What the chord models count. All of it is in C major or A minor.

A triad is a number below 24: its root, plus 12 if it is minor. A state is the triads of two bars,
as first * 24 + second. What is observed of it is its part, and its place in its section.
"""

from collections.abc import Iterator
from typing import NamedTuple

from topline.music.chord import Chord
from topline.music.key import parse_key
from topline.music.progression import bars_of
from topline.music.song import PARTS, Part, Section, Song, normalised

TRIADS = 24
STATES = TRIADS * TRIADS
OBSERVATIONS = 3 * len(PARTS)
CHORDS = [Chord(triad % 12, "m" if triad >= 12 else "", triad % 12) for triad in range(TRIADS)]
TONICS = (0, 21)  # C, Am


def triad_of(chord: Chord) -> int:
    return chord.root + 12 * (chord.triad().quality in ("m", "dim"))


def observations(part: Part, bars: int) -> list[int]:
    """One for each two bars of a section: the first, those between, and the last."""
    pairs, first = (bars + 1) // 2, 3 * PARTS.index(part)
    return [first + (2 if pair == pairs - 1 else min(pair, 1)) for pair in range(pairs)]


class Chart(NamedTuple):
    """A song reduced to triads. A stretch without a chord holds the one before."""

    minor: bool
    sections: list[Section]
    halves: list[int]  # the triad of each half bar

    def pairs(self) -> Iterator[tuple[int, int]]:
        """Each two bars' state and observation. An odd last bar is paired with itself."""
        bars, at = self.halves[::2], 0
        for section in self.sections:
            own = bars[at : at + section.bars]
            at += section.bars
            states = [a * TRIADS + b for a, b in zip(own[::2], own[1::2] + own[-1:], strict=False)]
            yield from zip(states, observations(section.part, section.bars), strict=True)


def chart_of(song: Song) -> Chart:
    minor = parse_key(song.key).minor
    held, halves = TONICS[minor], []
    for bar in bars_of(normalised(song)):
        for chord in bar[::2]:
            held = triad_of(chord) if chord else held
            halves.append(held)
    return Chart(minor, song.sections, halves)
