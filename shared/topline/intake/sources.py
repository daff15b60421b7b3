"""The songs in the files, folders and zip archives that a user drops, each with its side file."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from topline.errors import InputError
from topline.export.text import printable
from topline.intake.archive import named_entries, open_archive, unpack
from topline.intake.formats import format_of, read_at_most
from topline.intake.labels import (
    is_side_file,
    labels_from_json,
    labels_to_json,
    side_file_beside,
    side_files,
)
from topline.intake.limits import MAX_FILE_BYTES
from topline.intake.text import one_line
from topline.store.ingestions import Arrival

Entry = tuple[str, Callable[[], bytes]]  # a name, and how to read it; that may refuse it
_LITTER = ("__MACOSX", "Thumbs.db", "desktop.ini")  # and whatever starts with a dot
_LONGEST_NAME = 300


def arrivals_in(*paths: Path) -> Iterator[Arrival]:
    """A file that is named brings its side file, whether or not that is named too."""
    loose: dict[Path, list[Path]] = {}
    for path in paths:
        if path.is_dir():
            yield from _in_folder(path)
        else:
            loose.setdefault(path.parent, []).extend(filter(None, (path, side_file_beside(path))))
    for folder, files in loose.items():
        yield from _on_disk(list(dict.fromkeys(files)), folder)


def _in_folder(path: Path) -> Iterator[Arrival]:
    unreadable: list[OSError] = []
    for folder, folders, files in os.walk(path, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not _is_litter(name))
        links = [name for name in folders if Path(folder, name).is_symlink()]
        names = sorted(name for name in files + links if not _is_litter(name))
        yield from _on_disk([Path(folder, name) for name in names], path)
    for error in unreadable:
        yield _refused(str(error.filename), f"it cannot be opened ({error.strerror})")


def arrivals_among(uploads: Iterable[tuple[str, BinaryIO]]) -> Iterator[Arrival]:
    entries: list[Entry] = []
    for name, stream in uploads:
        if _is_litter(name):
            continue
        if _is_zip(name):
            yield from _in_archive(name, stream)
        else:
            entries.append((name, partial(stream.read, MAX_FILE_BYTES + 1)))
    yield from _with_labels(entries)


def _on_disk(paths: list[Path], top: Path) -> Iterator[Arrival]:
    entries: list[Entry] = []
    for path in paths:
        name = path.relative_to(top).as_posix()
        if not path.is_file():
            yield _refused(name, "it is a link or a device, not a file; name what it leads to")
        elif _is_zip(name) and os.access(path, os.R_OK):
            with path.open("rb") as stream:
                yield from _in_archive(name, stream)
        else:
            entries.append((name, partial(read_at_most, path, MAX_FILE_BYTES)))
    yield from _with_labels(entries)


def _in_archive(name: str, stream: BinaryIO) -> Iterator[Arrival]:
    try:
        archive = open_archive(stream)
    except InputError as error:
        yield _refused(name, error.message)
        return
    entries: list[Entry] = []
    with archive:
        if not archive.filelist:
            yield _refused(name, "the archive is empty; zip the songs again")
        for inside, entry in named_entries(archive):
            if inside.startswith("/") or ".." in inside.split("/") or inside[1:3] == ":/":
                yield _refused(
                    f"{name}/{inside}", "its path leads out of the archive; zip it again"
                )
            elif _is_zip(inside) and not _is_litter(inside):
                yield _refused(f"{name}/{inside}", "it is an archive in an archive; add it alone")
            elif not inside.endswith("/") and not _is_litter(inside):
                entries.append((f"{name}/{inside}", partial(unpack, archive, entry)))
        yield from _with_labels(entries)


def _with_labels(entries: list[Entry]) -> Iterator[Arrival]:
    sides = {one_line(name).lower(): (name, read) for name, read in entries if is_side_file(name)}
    unused = dict(sides)
    for name, read in entries:
        if is_side_file(name):
            continue
        side = next((key for key in side_files(one_line(name).lower()) if key in sides), None)
        unused.pop(side or "", None)
        try:
            content = read()
            format_of(content)
            labels = labels_to_json(labels_from_json(sides[side][1]())) if side else None
            yield Arrival(_shown(name), content, labels)
        except InputError as error:
            yield _refused(name, cause_of(error))
    for name, _ in unused.values():
        yield _refused(name, "no song file has its name; song.labels.json goes with song.mid")


def cause_of(error: InputError) -> str:
    """For a report, which already names the file."""
    return printable(error.message if error.field in ("file", "song") else str(error))


def _refused(name: str, cause: str) -> Arrival:
    return Arrival(_shown(name), None, None, printable(cause))


def _shown(name: str) -> str:
    return one_line(name)[-_LONGEST_NAME:] or "untitled"


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _is_litter(name: str) -> bool:
    """What operating systems and version control leave in folders."""
    return any(
        part in _LITTER or (part[:1] == "." and part[1:2] not in ("", "."))
        for part in name.split("/")
    )
