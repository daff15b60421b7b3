"""The three POP909 sets as labelled examples. They hold the same songs, each on its own clock."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topline.ingest.analysis.chords import SHAPES, blocks, spelled
from topline.ingest.analysis.grid import beat_offset, snap_starts
from topline.ingest.analysis.path import steadiest_path
from topline.ingest.datasets import pop909_structure
from topline.ingest.readers.midi import read_midi
from topline.ingest.score import PITCH, START, Notes, Score, in_order
from topline.music.chord import Chord
from topline.music.corpus import Split
from topline.music.song import BAR, BEAT, Song

UNNAMED = Chord(0, "?", 0)  # tones that spell no triad or seventh; such beats are not scored


class Alignment(NamedTuple):
    """A lead sheet, found among the piano's notes."""

    melody: Notes
    share_found: float
    starts: NDArray[np.int_]  # of its notes, on its own clock
    lags: NDArray[np.int_]  # from there to the piano's

    def on_piano(self, ticks: NDArray[np.int_]) -> NDArray[np.int_]:
        following = np.searchsorted(self.starts, ticks).clip(0, len(self.lags) - 1)
        return np.asarray(ticks + self.lags[following])


@dataclass
class Pop909Song:
    data: Path  # holds the folders pop909, pop909-cl and pop909-structure
    corrected_file: Path

    @property
    def number(self) -> str:
        return self.corrected_file.stem.strip()

    @property
    def original_file(self) -> Path:
        """With the tracks MELODY, BRIDGE and PIANO."""
        return self.data / f"pop909/POP909/{self.number}/{self.number}.mid"

    @cached_property
    def corrected(self) -> Score:
        """All the music in one track, and corrected chords in another."""
        return read_midi(self.corrected_file.read_bytes())

    @cached_property
    def piano(self) -> Notes:
        return snap_starts(self.corrected.tracks[0].notes)[0]

    @cached_property
    def original_tracks(self) -> dict[str, Notes]:
        score = read_midi(self.original_file.read_bytes())
        score.delay(BEAT - beat_offset(np.vstack([track.notes for track in score.tracks])))
        return {track.name: snap_starts(track.notes)[0] for track in score.tracks}

    def lead_sheet(self, labels: int = 1) -> Song:
        folder = self.data / "pop909-structure/POP909" / self.number
        return pop909_structure.read_song(folder, f"human_label{labels}.txt")

    @cached_property
    def alignment(self) -> Alignment:
        sung = np.array([(note.start, note.pitch) for note in self.lead_sheet().melody])
        note, key = np.nonzero(sung[:, 1, None] == self.piano[:, PITCH])
        lags = (self.piano[key, START] - sung[note, 0]).astype(int)
        # The lead sheets gain or lose a few beats here and there, so the lag is found note by note.
        values, counts = np.unique(lags, return_counts=True)
        close = abs(values - values[counts.argmax()]) < 3 * BAR
        options = values[close][np.argsort(-counts[close])[:24]]
        fits = np.zeros((len(sung), len(options)))
        np.maximum.at(fits, note, 1 - abs(lags[:, None] - options) / 8)
        lag = options[steadiest_path(fits, switch=6)]
        miss = abs(lags - lag[note])
        near = np.flatnonzero(miss <= 4)  # they have triplets on the nearest sixteenth
        near = near[np.argsort(miss[near], kind="stable")]
        found, first = np.unique(note[near], return_index=True)
        melody = in_order(self.piano[key[near[first]]])
        return Alignment(melody, len(found) / len(sung), sung[:, 0], lag)

    def chords_by_beat(self) -> list[Chord | None]:
        """The corrected chord in the middle of each beat."""
        chords: list[Chord | None] = [None] * -int(-self.corrected.end // BEAT)
        middles = (np.arange(len(chords)) + 0.5) * BEAT
        for start, end, bass, tones in blocks(self.corrected.tracks[-1].notes):
            chord = spelled(bass, tones)
            named = (chord.quality, (bass - chord.root) % 12) in SHAPES and {*chord.tones} == tones
            first, after = np.searchsorted(middles, (start, end))
            chords[first:after] = [chord if named else UNNAMED] * (after - first)
        return chords


def songs_in(data: Path, split: Split) -> Iterator[Pop909Song]:
    for path in sorted(data.glob("pop909-cl/POP909_processed/*.mid")):
        song = Pop909Song(data, path)
        # 658 has chords and no music.
        if pop909_structure.pop909_split(int(song.number)) == split and song.number != "658":
            yield song


def section_starts(song: Song) -> NDArray[np.int_]:
    """The ticks at which one section gives way to the next."""
    return np.array([start for _, start, _ in song.spans()][1:], dtype=int)
