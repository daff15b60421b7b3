"""How much Topline reads. Each limit is checked before the work that it guards."""

from topline.errors import InputError
from topline.music.song import MAX_BARS

MAX_FILE_BYTES = 8 << 20  # of one song, unpacked
MAX_MIDI_BYTES = 2 << 20
MAX_XML_TAGS = 600_000
MAX_FILE_NOTES = 50_000  # in all tracks, with repeats played out
MAX_TRACKS = 256  # each channel of a MIDI track, and each voice of a score, is one
MAX_ARCHIVE_BYTES = 256 << 20
MAX_UNPACKED_BYTES = 1 << 30
MAX_ENTRIES = 10_000


def check_bytes(size: int, limit: int, what: str = "it") -> None:
    if size > limit:
        raise InputError(
            "file", f"{what} is larger than the limit of {limit >> 20} MB; split it into parts"
        )


def check_notes(count: int) -> None:
    if count > MAX_FILE_NOTES:
        raise InputError(
            "file", f"it has more than the limit of {MAX_FILE_NOTES:,} notes; remove some tracks"
        )


def check_tracks(count: int) -> None:
    if count > MAX_TRACKS:
        raise InputError("file", f"it has more than the limit of {MAX_TRACKS} tracks; remove some")


def check_bars(count: float) -> None:
    if count > MAX_BARS:
        raise InputError(
            "file", f"it is longer than the limit of {MAX_BARS} bars; save each song on its own"
        )
