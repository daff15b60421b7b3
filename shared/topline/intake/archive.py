"""Zip archives, read in memory. No name in an archive ever becomes a path on disk."""

import io
import zlib
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from topline.errors import InputError
from topline.intake.limits import (
    MAX_ARCHIVE_BYTES,
    MAX_ENTRIES,
    MAX_FILE_BYTES,
    MAX_UNPACKED_BYTES,
    check_bytes,
)
from topline.intake.text import encoding_of

_UTF8_FLAG = 0x800
_DAMAGE = (BadZipFile, EOFError, NotImplementedError, OSError, ValueError, zlib.error)
_TOO_MANY = f"it has more than the limit of {MAX_ENTRIES:,} entries; split it into parts"


class _Guarded(io.BufferedIOBase):
    """ZipFile reads its directory in one go, and builds every entry before they can be counted."""

    def __init__(self, source: BinaryIO) -> None:
        self.largest_read = 400 * MAX_ENTRIES
        self._source = source

    def read(self, size: int | None = -1) -> bytes:
        if size and size > self.largest_read:
            raise InputError("file", _TOO_MANY)
        return self._source.read(-1 if size is None else size)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._source.seek(offset, whence)

    def seekable(self) -> bool:
        return True


def open_archive(source: BinaryIO) -> ZipFile:
    size = source.seek(0, io.SEEK_END)
    check_bytes(size, MAX_ARCHIVE_BYTES, "the archive")
    guarded = _Guarded(source)
    try:
        archive = ZipFile(guarded)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError("file", f"the archive is damaged ({error}); zip it again") from None
    if len(archive.filelist) > MAX_ENTRIES:
        raise InputError("file", _TOO_MANY)
    check_bytes(sum(e.file_size for e in archive.filelist), MAX_UNPACKED_BYTES, "unpacked, it")
    guarded.largest_read = MAX_ARCHIVE_BYTES
    return archive


def named_entries(archive: ZipFile) -> list[tuple[str, ZipInfo]]:
    """Each entry with its path, whose encoding Windows and macOS do not state."""
    unstated = {
        e: e.orig_filename.encode("cp437") for e in archive.filelist if not e.flag_bits & _UTF8_FLAG
    }
    encoding = encoding_of(unstated.values())
    names = {entry: name.decode(encoding, "replace") for entry, name in unstated.items()}
    return [(names.get(e, e.filename).replace("\\", "/"), e) for e in archive.filelist]


def unpack(archive: ZipFile, entry: ZipInfo) -> bytes:
    check_bytes(entry.file_size, MAX_FILE_BYTES)
    if entry.flag_bits & 1:
        raise InputError("file", "it is encrypted; zip it again without a password")
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # others unpack without a bound
        raise InputError("file", "its compression is not read; zip it again with Deflate")
    try:
        with archive.open(entry) as packed:
            return packed.read(MAX_FILE_BYTES)
    except _DAMAGE as error:
        raise InputError("file", f"it is damaged in the archive ({error}); zip it again") from None
