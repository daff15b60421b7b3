"""Songs and tracks as sound, from a SoundFont, at one loudness."""

from pathlib import Path

from topline.export.audio.encode import encode
from topline.export.audio.loudness import loudness
from topline.export.audio.mix import LOUDNESS, RING, check_length, render, render_track
from topline.export.audio.signal import RATE, Samples
from topline.music.arrange import arrange
from topline.music.song import Song

__all__ = [
    "LOUDNESS",
    "RATE",
    "check_length",
    "encode",
    "loudness",
    "render",
    "render_song",
    "render_track",
]


def render_song(song: Song, soundfont: Path | None = None) -> Samples:
    check_length(song.seconds)
    return render(arrange(song), song.tempo, soundfont, song.seconds + RING)


def song_to_mp3(song: Song, soundfont: Path | None = None) -> bytes:
    return encode(render_song(song, soundfont), "mp3")


def song_to_wav(song: Song, soundfont: Path | None = None) -> bytes:
    return encode(render_song(song, soundfont), "wav")
