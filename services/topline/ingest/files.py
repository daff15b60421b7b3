"""Any readable file as a song."""

from pathlib import Path, PurePosixPath
from pkgutil import resolve_name

from msgspec.structs import replace

from topline.errors import InputError
from topline.ingest.corrections import corrected
from topline.intake.formats import format_of, read_at_most
from topline.intake.labels import (
    MAX_LABEL_BYTES,
    Labels,
    is_side_file,
    labels_from_json,
    side_file_beside,
)
from topline.intake.limits import MAX_FILE_BYTES
from topline.intake.text import as_title
from topline.music.song import BEAT, Song, song_from_json

_READERS = {
    "midi": "midi:read_midi",
    "musicxml": "musicxml:read_musicxml",
    "mxl": "musicxml:read_mxl",
}
_NO_LABELS = Labels()


def read_song(path: Path) -> Song:
    """The song in a MIDI, MusicXML or JSON file, corrected by its side file if it has one."""
    if is_side_file(path.name):
        raise InputError("file", "it is a side file, which is read with its song; leave it out")
    side = side_file_beside(path)
    labels = labels_from_json(read_at_most(side, MAX_LABEL_BYTES)) if side else _NO_LABELS
    return song_from_bytes(read_at_most(path, MAX_FILE_BYTES), path.name, labels)


def song_from_bytes(content: bytes, name: str, labels: Labels = _NO_LABELS) -> Song:
    """`name` gives the title where the file has none."""
    kind = format_of(content)
    if kind == "json":
        if labels.melody_tracks or labels.meter or labels.shift:
            raise InputError(
                "labels", "melody_tracks, meter and shift apply only to MIDI and MusicXML files"
            )
        return corrected(song_from_json(content), labels)
    # NumPy and the parsers load only for the files that need them.
    from topline.ingest.analysis.song import song_of

    score = resolve_name(f"topline.ingest.readers.{_READERS[kind]}")(content)
    if labels.meter:
        score.meter, score.steady_meter = labels.meter, True
    shift = None if labels.shift is None else round(labels.shift * BEAT)
    song = song_of(score, [number - 1 for number in labels.melody_tracks], shift)
    if not song.title and not score.by_topline:
        song = replace(song, title=title_from(name))
    return corrected(song, labels)


def title_from(file_name: str) -> str:
    return as_title(PurePosixPath(file_name).stem)
