"""Single notes in a row, for a browser to cut out and play."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from topline.export.audio import RATE, encode, render_track
from topline.export.audio.mix import balanced_track
from topline.music.arrange import PlayedNote, Track, arrange
from topline.music.arrange.stored import checksums
from topline.music.song import BAR, BEAT, Band, ChordSpan, Note, Section, Song

VELOCITY = 100
HEADROOM = 0.5
_FADE = RATE // 3
_GAP = RATE // 10  # of silence after each note: MP3 delays its sound by 25 ms


def bank(
    style: str, track: str, pitches: Sequence[int], seconds: float, soundfont: Path | None = None
) -> bytes:
    """An MP3 of each pitch in turn, held for `seconds`."""
    player, gain = _players(style, soundfont)[track]
    slots = np.zeros((len(pitches), round(seconds * RATE)), np.float32)
    for slot, pitch in zip(slots[:, :-_GAP], pitches, strict=True):
        held = replace(player, notes=[PlayedNote(pitch, 0, round(seconds * BEAT), VELOCITY)])
        slot[:] = render_track(held, 60, soundfont, seconds)[:-_GAP] * (gain * HEADROOM)
        slot[-_FADE:] *= np.linspace(1, 0, _FADE)
    return encode(slots.ravel(), "mp3")


@lru_cache
def _players(style: str, soundfont: Path | None) -> dict[str, tuple[Track, float]]:
    """Each instrument with the gain that the mix gives it in a typical song.

    A style without drums borrows those of pop, so that every style has every sound.
    """
    tune = (64, 67, 69, 67, 72, 69, 67, 62)
    song = Song(
        key="C major",
        tempo=120,
        style=style,
        sections=[Section("verse", "A", 1), Section("chorus", "B", 3)],
        chords=[ChordSpan(name, i * BAR, BAR) for i, name in enumerate(("C", "Am", "F", "G"))],
        melody=[Note(pitch, i * BEAT, BEAT) for i, pitch in enumerate(tune * 2)],
    )
    with_band = replace(song, band=Band(written_for=checksums(song), counter=song.melody))
    counter = [track for track in arrange(with_band) if track.name == "Counter"]
    players = {}
    for track in arrange(song) + counter:
        played, mixed = (
            float(np.abs(play(track, song.tempo, soundfont)).max())
            for play in (render_track, balanced_track)
        )
        players[track.name] = track, mixed / max(played, 1e-9)
    return players if "Drums" in players else _players("pop", soundfont) | players
