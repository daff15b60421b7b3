"""What a MIDI or MusicXML file says, before anything is inferred from it.

Time is in song ticks from the first barline, as floats: nothing is rounded yet.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topline.music.chord import Chord
from topline.music.song import BAR, parse_meter

Notes = NDArray[np.float64]  # (notes, 4), in order of start and then pitch
START, END, PITCH, VELOCITY = range(4)


def in_order(notes: Notes) -> Notes:
    return notes[np.lexsort((notes[:, PITCH], notes[:, START]))]


class Track(NamedTuple):
    name: str
    notes: Notes
    lyrics: int = 0  # syllables that fall on its notes


class Signature(NamedTuple):
    start: float
    sharps: int
    minor: bool  # programs write "major" unless told otherwise, so False says little


class Harmony(NamedTuple):
    start: float
    chord: Chord | None  # holds until the next


class Marker(NamedTuple):
    start: float
    text: str


@dataclass
class Score:
    source: str  # the format
    title: str = ""
    tempo: float | None = None
    meter: str = "4/4"
    end: float = 0  # of the last written bar, which may be silent
    tracks: list[Track] = field(default_factory=list)  # without drums or empty tracks
    signatures: list[Signature] = field(default_factory=list)
    harmonies: list[Harmony] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)
    double_bars: list[float] = field(default_factory=list)  # and the seams of repeats
    pickup: bool = False  # the first bar is incomplete
    steady_meter: bool = True
    by_topline: bool = False  # so its silences and its C major are meant
    remarks: list[str] = field(default_factory=list)  # each change made to what the file holds

    @property
    def bar_ticks(self) -> int:
        count, unit = parse_meter(self.meter)
        return count * BAR // unit


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
