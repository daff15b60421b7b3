"""Zip archives, read in memory. No name in an archive ever becomes a path on disk."""

import io
import zlib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from topline.errors import InputError
from topline.ingest.limits import (
    MAX_ARCHIVE_BYTES,
    MAX_ENTRIES,
    MAX_FILE_BYTES,
    MAX_UNPACKED_BYTES,
    check_bytes,
)

_DAMAGE = (BadZipFile, EOFError, NotImplementedError, OSError, ValueError, zlib.error)


def open_archive(source: Path | bytes) -> ZipFile:
    size = source.stat().st_size if isinstance(source, Path) else len(source)
    check_bytes(size, MAX_ARCHIVE_BYTES, "the archive")
    try:
        archive = ZipFile(source if isinstance(source, Path) else io.BytesIO(source))
    except _DAMAGE as error:
        raise InputError("file", f"the archive is damaged ({error}); zip it again") from None
    return archive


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
