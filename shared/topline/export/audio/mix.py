"""Tracks to sound: each is played, set at its place in the balance, and mixed in a room."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from topline.errors import InputError
from topline.export.audio.loudness import loudness, normalise
from topline.export.audio.room import in_room
from topline.export.audio.sampler import play
from topline.export.audio.signal import RATE, Samples, Wave, amplitude
from topline.export.audio.soundfont import read_zones
from topline.export.installed import default_soundfont
from topline.music.arrange import Track
from topline.music.song import BEAT

LOUDNESS = -16.0  # LUFS
RING = 2.0  # seconds left for the last notes to die away
MAX_SECONDS = 30 * 60  # mixing takes 21 MB a minute
_BELOW_MELODY = {"Keys": 5.0, "Bass": 6.0, "Counter": 7.0, "Drums": 6.0}  # LU
# The least release, in seconds. A melody's is long enough to join its detached notes into a line.
_MELODY_RELEASE, _RELEASE = 0.9, 0.25
_FADE_OUT = RATE // 4


def check_length(seconds: float) -> None:
    """Refuse music that is too long to render."""
    if seconds > MAX_SECONDS:
        raise InputError(
            "song",
            f"it lasts {seconds / 60:.1f} minutes, and the limit for audio is "
            f"{MAX_SECONDS // 60}; shorten it, raise its tempo or export MIDI",
        )


def render_track(
    track: Track, tempo: float, soundfont: Path | None = None, seconds: float | None = None
) -> Wave:
    """One track in mono as the SoundFont plays it, with no room and no change of level."""
    stem = np.zeros(_frames([track], tempo, seconds), np.float32)
    zones = read_zones(soundfont or default_soundfont(), track.program, track.is_drum)
    release = _MELODY_RELEASE if track.name == "Melody" else _RELEASE
    play(track.notes, zones, 60 * RATE / (tempo * BEAT), release, stem)
    return stem


def balanced_track(
    track: Track, tempo: float, soundfont: Path | None = None, seconds: float | None = None
) -> Wave:
    """One track at its level in the mix. Levels are measured, so they suit any SoundFont."""
    stem = render_track(track, tempo, soundfont, seconds)
    if (measured := loudness(stem)) > -np.inf:
        stem *= amplitude(LOUDNESS - _BELOW_MELODY.get(track.name, 0) - measured)
    return stem


def render(
    tracks: Sequence[Track],
    tempo: float,
    soundfont: Path | None = None,
    seconds: float | None = None,
) -> Samples:
    """The stereo mix at LOUDNESS. It lasts `seconds`, or else until RING after the last note."""
    frames = _frames(tracks, tempo, seconds)
    dry = np.zeros(frames, np.float32)
    for track in tracks:
        dry += balanced_track(track, tempo, soundfont, frames / RATE)
    samples = in_room(dry)
    last = samples[-_FADE_OUT:]
    last[:] = last * np.linspace(1, 0, len(last))[:, None]
    normalise(samples, LOUDNESS)
    return samples


def _frames(tracks: Sequence[Track], tempo: float, seconds: float | None) -> int:
    if seconds is None:
        ticks = max((note.end for track in tracks for note in track.notes), default=0)
        seconds = ticks / BEAT * 60 / tempo + RING
    check_length(round(seconds - RING, 3))
    return max(1, round(seconds * RATE))
