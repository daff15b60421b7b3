"""A song as a file. Each writer is loaded when first used, so importing this costs nothing."""

from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from topline.errors import InputError, quoted
from topline.music.song import Song


class Format(NamedTuple):
    media_type: str
    is_audio: bool
    writer: str  # module:function, from a song (and for audio a SoundFont) to bytes


FORMATS = {
    "json": Format("application/json", False, "topline.music.song:song_to_json"),
    "mid": Format("audio/midi", False, "topline.export.midi:song_to_midi"),
    "musicxml": Format(
        "application/vnd.recordare.musicxml+xml", False, "topline.export.musicxml:song_to_musicxml"
    ),
    "png": Format("image/png", False, "topline.export.piano_roll:song_to_png"),
    "mp3": Format("audio/mpeg", True, "topline.export.audio:song_to_mp3"),
    "wav": Format("audio/wav", True, "topline.export.audio:song_to_wav"),
}


def export(song: Song, format: str, soundfont: Path | None = None) -> bytes:
    """The file's content. Only audio uses `soundfont`."""
    if format not in FORMATS:
        raise InputError(
            "format", f"{quoted(format)} is not a format; choose from {', '.join(FORMATS)}"
        )
    write = resolve_name(FORMATS[format].writer)
    content: bytes = write(song, soundfont) if FORMATS[format].is_audio else write(song)
    return content
