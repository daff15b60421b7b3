"""Any readable file as a song. A file's content decides its format, not its name."""

from pathlib import Path

from topline.errors import InputError
from topline.ingest.limits import MAX_FILE_BYTES, check_bytes
from topline.music.song import MAX_DOCUMENT_BYTES, Song, song_from_json


def read_song(path: Path) -> Song:
    with path.open("rb") as file:
        return song_from_bytes(file.read(MAX_FILE_BYTES + 1), path.name)


def song_from_bytes(content: bytes, name: str) -> Song:
    check_bytes(len(content), MAX_FILE_BYTES)
    first = content[:4096].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1]
    if first == b"{":
        check_bytes(len(content), MAX_DOCUMENT_BYTES)
        return song_from_json(content)
    # NumPy and the parsers load only for the files that need them.
    from topline.ingest.analysis.song import song_of
    from topline.ingest.readers.musicxml import read_musicxml, read_mxl

    if first == b"<":
        return song_of(read_musicxml(content))
    if content.startswith(b"PK"):
        return song_of(read_mxl(content))
    raise InputError("file", f"{name} is not MusicXML or JSON")
