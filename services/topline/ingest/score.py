"""What a MIDI or MusicXML file says, before anything is inferred from it.

Time is in song ticks from the first barline, as floats: nothing is rounded yet.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topline.music.chord import Chord
from topline.music.song import ticks_in_bar

Notes = NDArray[np.float64]  # (notes, 4), in order of start and then pitch
START, END, PITCH, VELOCITY = range(4)
WRITTEN_VELOCITY = 80  # of a note that nobody played
NO_NOTES: Notes = np.zeros((0, 4))


def in_order(notes: Notes) -> Notes:
    return notes[np.lexsort((notes[:, PITCH], notes[:, START]))]


def later(notes: Notes, ticks: float) -> Notes:
    return np.asarray(notes + np.array([ticks, ticks, 0, 0]))


def among(notes: Notes, others: Notes) -> NDArray[np.bool_]:
    """Which notes share their start and pitch with one of the others."""
    these, those = (rows[:, START] * 128 + rows[:, PITCH] for rows in (notes, others))
    return np.isin(these, those)


def sounding(notes: Notes, step: float, frames: int) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
    """The filled cells of a piano roll with `step` ticks to a frame: their frames and pitches."""
    first = (notes[:, START] / step).round().astype(int).clip(0, frames - 1)
    after = np.minimum((notes[:, END] / step).round().astype(int), frames)
    lengths = (after - first).clip(1, 128)  # a note that never ends would fill the memory
    cells = np.arange(lengths.sum()) + np.repeat(first - lengths.cumsum() + lengths, lengths)
    return cells, np.repeat(notes[:, PITCH].astype(int), lengths)


class Track(NamedTuple):
    name: str
    notes: Notes
    lyrics: int = 0  # syllables that fall on its notes


class Signature(NamedTuple):
    start: float
    sharps: int
    minor: bool | None  # None where the file does not really say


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
    delayed: float = 0  # ticks, against the file's own clock
    pickup: bool = False  # the first bar is incomplete
    barred: bool = True  # its barlines mean something
    steady_meter: bool = True
    by_topline: bool = False  # so its silences and its C major are meant
    remarks: list[str] = field(default_factory=list)  # each change made to what the file holds

    @property
    def bar_ticks(self) -> int:
        return ticks_in_bar(self.meter)

    @property
    def played(self) -> bool:
        """Whether its times may be a player's, and so beside the grid."""
        return self.source == "midi" and not self.by_topline

    def delay(self, ticks: float) -> None:
        """Move the music later against its barlines."""
        self.delayed += ticks
        self.end += ticks
        self.tracks = [track._replace(notes=later(track.notes, ticks)) for track in self.tracks]
        self.signatures = [s._replace(start=s.start + ticks) for s in self.signatures]
        self.harmonies = [h._replace(start=h.start + ticks) for h in self.harmonies]
        self.markers = [m._replace(start=m.start and m.start + ticks) for m in self.markers]
        self.double_bars = [start + ticks for start in self.double_bars]
