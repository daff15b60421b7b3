"""A melody and its chords as arrays, which is how the key and the sections are found."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from topline.ingest.score import Harmony, Notes, sounding
from topline.music.chord import QUALITIES, Chord

FRAMES = 16  # to a bar, in any metre
MAJOR, MINOR, DOMINANT, OTHER, SILENT = range(5)
TRIADS = np.zeros((12, 5, 12), np.float32)  # by root and kind
for _kind, _steps in enumerate(((0, 4, 7), (0, 3, 7), (0, 4, 7), (0, 7))):
    TRIADS[np.arange(12)[:, None], _kind, (np.arange(12)[:, None] + _steps) % 12] = 1


@dataclass(frozen=True)
class LeadSheet:
    melody: Notes
    harmonies: list[Harmony]  # in order
    backing: Notes  # often empty
    bar: int  # ticks
    bars: int

    @cached_property
    def tune(self) -> NDArray[np.float32]:
        """(frames, 12): the pitch class that is sung."""
        frames, pitches = sounding(self.melody, self.bar / FRAMES, self.bars * FRAMES)
        roll = np.zeros((self.bars * FRAMES, 12), np.float32)
        roll[frames, pitches % 12] = 1
        return roll

    @cached_property
    def chords(self) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
        """The root and the kind of each frame's chord."""
        starts = [harmony.start for harmony in self.harmonies]
        named = np.array([(0, SILENT), *(_root_and_kind(chord) for _, chord in self.harmonies)])
        middles = (np.arange(self.bars * FRAMES) + 0.5) * self.bar / FRAMES
        roots, kinds = named[np.searchsorted(starts, middles)].T
        return roots, kinds

    def frame_of(self, ticks: NDArray[np.float64]) -> NDArray[np.int_]:
        return (ticks * FRAMES / self.bar).round().astype(int).clip(0, self.bars * FRAMES - 1)


def _root_and_kind(chord: Chord | None) -> tuple[int, int]:
    if chord is None:
        return 0, SILENT
    steps = QUALITIES[chord.quality]
    if 4 in steps:
        return chord.root, DOMINANT if 10 in steps else MAJOR
    return chord.root, MINOR if 3 in steps and 7 in steps else OTHER
