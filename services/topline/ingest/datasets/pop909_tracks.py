"""POP909's arrangements, laid under the lead sheets of `pop909-structure`.

BRIDGE is the counter-melody. PIANO is split in two: its low line is the bass, and the rest the
keys. Notes are on sixteenths, and last as long as the pedal holds them.
"""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import symusic
from msgspec.structs import replace

from topline.ingest.analysis.grid import beat_offset
from topline.ingest.datasets.pop909_structure import pop909_split
from topline.ingest.score import END, NO_NOTES, PITCH, START, Notes, in_order, later
from topline.ingest.training.pop909 import Alignment, Pop909Song
from topline.music.chord import parse_chord
from topline.music.corpus import Split
from topline.music.song import BAR, BEAT, SIXTEENTH, Band, Note, Song, single_line

SOURCES = ("pop909", "pop909-structure")
_LEAST_FOUND = 0.9  # of a lead sheet's notes, in the arrangement's melody
_LEAST_IN_CHORDS = 0.7  # of the keys' notes; below this, the two clocks have slipped
_HIGHEST_BASS = 55  # G3
_LONGEST_PEDAL = 2 * BAR  # some files leave it down through whole sections, which nobody meant


class _Arrangement(Pop909Song):
    @cached_property
    def tracks(self) -> dict[str, Notes]:
        score: Any = symusic.Score(self.original_file)
        tracks = {track.name: _pedalled(track, BEAT / score.tpq) for track in score.tracks}
        offset = beat_offset(np.vstack(list(tracks.values())))
        return {name: later(notes, -offset) for name, notes in tracks.items()}

    @cached_property
    def piano(self) -> Notes:
        """Where `alignment` looks for the lead sheet."""
        notes = self.tracks["MELODY"].copy()
        notes[:, START] = _on_sixteenths(notes[:, START])
        return notes


def arranged_songs(data: Path, split: Split) -> Iterator[Song]:
    """The songs in 4/4 whose two sources agree. `data` holds SOURCES."""
    for path in sorted(data.glob("pop909/POP909/*/[0-9][0-9][0-9].mid")):
        chart = data / "pop909-structure/POP909" / path.stem / "finalized_chord.txt"
        if pop909_split(int(path.stem)) != split or not chart.exists():
            continue
        arrangement = _Arrangement(data, path)
        song, alignment = arrangement.lead_sheet(), arrangement.alignment
        if "doubtful" in song.origin or alignment.share_found < _LEAST_FOUND:
            continue
        piano, counter = (
            _under(song, alignment, arrangement.tracks.get(name, NO_NOTES))
            for name in ("PIANO", "BRIDGE")
        )
        bass, keys = split_piano(piano)
        if _share_in_chords(song, keys) >= _LEAST_IN_CHORDS:
            yield replace(song, band=Band(bass=bass, keys=keys, counter=counter))


def split_piano(notes: list[Note]) -> tuple[list[Note], list[Note]]:
    """The low notes under which nothing rings on, as one line, and the rest."""
    bass: list[Note] = []
    keys: list[Note] = []
    for note in sorted(notes, key=lambda note: (note.start, note.pitch)):
        below = bass[-1] if bass and bass[-1].pitch < note.pitch else None
        # A pedal is lifted a little after the next chord is struck.
        covered = below and (below.start == note.start or below.end > note.start + SIXTEENTH)
        (keys if covered or note.pitch > _HIGHEST_BASS else bass).append(note)
    return single_line(bass), keys


def _share_in_chords(song: Song, notes: list[Note]) -> float:
    tones = {
        tick: parse_chord(span.symbol).tones
        for span in song.chords
        for tick in range(span.start, span.end, SIXTEENTH)
    }
    return sum(note.pitch % 12 in tones.get(note.start, ()) for note in notes) / max(len(notes), 1)


def _pedalled(track: symusic.types.Track, scale: float) -> Notes:
    notes = track.notes.numpy()
    starts, ends = notes["time"], notes["time"] + notes["duration"]
    for pedal in track.pedals:
        if pedal.duration * scale <= _LONGEST_PEDAL:
            ends[(pedal.time < ends) & (ends < pedal.end)] = pedal.end
    return in_order(np.stack([starts * scale, ends * scale, notes["pitch"], notes["velocity"]], 1))


def _on_sixteenths(ticks: Notes) -> Notes:
    return (ticks / SIXTEENTH).round() * SIXTEENTH


def _under(song: Song, alignment: Alignment, notes: Notes) -> list[Note]:
    """The notes on the lead sheet's clock."""
    sung_at = np.maximum.accumulate(alignment.starts + alignment.lags)
    following = sung_at.searchsorted(notes[:, START] - SIXTEENTH / 2).clip(max=len(sung_at) - 1)
    starts, ends = _on_sixteenths(notes[:, [START, END]].T - alignment.lags[following])
    ends = np.maximum(ends, starts + SIXTEENTH).clip(max=song.ticks)
    rows = np.stack([starts, notes[:, PITCH], ends - starts], 1).astype(int)
    kept = {(start, pitch): held for start, pitch, held in rows.tolist() if start >= 0 and held > 0}
    return [Note(pitch, start, held) for (start, pitch), held in sorted(kept.items())]
