"""Telling a file's format by its content, since its name may say anything."""

from pathlib import Path

from topline.errors import InputError
from topline.intake.limits import MAX_FILE_BYTES, MAX_MIDI_BYTES, check_bytes
from topline.music.song import MAX_DOCUMENT_BYTES

_WRAPPER_BYTES = 256  # RIFF and MacBinary put this much at most before a MIDI file


def read_at_most(path: Path, limit: int) -> bytes:
    """Reads one byte past the limit, which is enough to refuse the file."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise InputError("file", f"it cannot be opened ({error.strerror})") from None


def format_of(content: bytes) -> str:
    """Refuses what is plainly no song, or too large to be read as one."""
    first = content[:4096].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1]
    if first == b"{":
        kind, limit = "json", MAX_DOCUMENT_BYTES
    elif first == b"<" or content.startswith(b"PK"):
        kind, limit = "musicxml" if first == b"<" else "mxl", MAX_FILE_BYTES
    elif b"MThd" in content[:_WRAPPER_BYTES]:
        kind, limit = "midi", MAX_MIDI_BYTES
    elif content.startswith((b"```", b"//", b"/*")):
        raise InputError("file", "it starts with a comment or a code fence; remove that")
    elif not content.strip():
        raise InputError("file", "it is empty; copy or export it again")
    else:
        raise InputError(
            "file", "it is not MIDI, MusicXML or a JSON song; export it as one of those"
        )
    check_bytes(len(content), limit)
    return kind
