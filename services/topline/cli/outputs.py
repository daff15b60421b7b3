"""Where a command's songs go: one file, or a folder of them."""

import os
from collections.abc import Sequence
from pathlib import Path

from topline.errors import InputError, quoted
from topline.export import FORMATS, export
from topline.files import write_whole
from topline.music.song import Song

_OTHER_ENDINGS = {"midi": "mid", "xml": "musicxml"}


def destinations(out: str, format_: str | None, stems: Sequence[str]) -> list[tuple[Path, str]]:
    """A path and a format for each song, checked before any work is done."""
    path, asked = Path(out).expanduser(), format_ and _format(format_)
    ending = _format(path.suffix)
    if format_ and asked not in FORMATS:
        raise InputError(
            "format", f"{quoted(format_)} is unknown; choose from {', '.join(FORMATS)}"
        )
    if ending in FORMATS and not path.is_dir() and not out.endswith(("/", os.sep)):
        if len(stems) > 1:
            raise InputError(
                "out", f"{len(stems)} songs need a folder; use -o FOLDER --format {ending}"
            )
        if asked and asked != ending:
            raise InputError("format", f"{asked} does not match {path.name}; leave --format out")
        return [(path, ending)]
    if not asked:
        endings = " ".join(f".{name}" for name in FORMATS)
        raise InputError("out", f"end the name in one of {endings}, or add --format for a folder")
    if len({stem.casefold() for stem in stems}) < len(stems):
        raise InputError("out", "two inputs have the same name, so one would replace the other")
    return [(path / f"{stem}.{asked}", asked) for stem in stems]


def _format(text: str) -> str:
    name = text.lower().lstrip(".")
    return _OTHER_ENDINGS.get(name, name)


def save(song: Song, path: Path, format_: str) -> None:
    soundfont = None
    if FORMATS[format_].is_audio:
        from topline.settings import load_settings

        soundfont = load_settings().soundfont
    content = export(song, format_, soundfont)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)
