"""A study's files on disk: its own with its folders of songs, its report and its tables."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import click
from sqlalchemy import Connection, Row

from topline.errors import InputError
from topline.files import write_whole
from topline.study.design import parse_design
from topline.study.exports import export_table, public_tables
from topline.study.file import MAX_FILE_BYTES, decode_file
from topline.study.report.editions import as_one_file
from topline.study.report.making import make_report
from topline.study.stimuli.casting import Named
from topline.study.stimuli.sources import Folders


def read_study(path: Path) -> tuple[str, Folders]:
    """The file's text, and the songs in the folders that it names, which lie relative to it."""
    with path.open("rb") as stream:
        file = decode_file(stream.read(MAX_FILE_BYTES + 1))
    names = {system.folder for system in parse_design(file).systems if system.folder}
    return file, {name: list(_songs_in(path.parent / Path(name).expanduser())) for name in names}


def _songs_in(folder: Path) -> Iterator[Named]:
    from topline.ingest.files import song_from_bytes
    from topline.intake.labels import Labels, labels_from_json
    from topline.intake.sources import arrivals_in, cause_of

    if not folder.exists():
        raise InputError("folder", f"there is no {folder}; it is looked for beside the study file")
    for name, content, labels, refusal in arrivals_in(folder):
        try:
            if content is None:
                raise InputError("file", refusal)
            song = song_from_bytes(
                content, name, labels_from_json(labels.encode()) if labels else Labels()
            )
        except InputError as error:
            click.echo(f"Left out {folder.name}/{name}: {cause_of(error)}", err=True)
        else:
            yield str(PurePosixPath(name).with_suffix("")), song


def write_report(connection: Connection, study: Row[Any], pilot: bool, out: Path) -> None:
    if out.suffix.lower() not in (".html", ".json"):
        raise InputError("out", "end the name in .html or .json")
    made = make_report(connection, study, pilot)
    html = as_one_file(parse_design(study.file).title, made["html"])
    _write(out, (made["results"] if out.suffix.lower() == ".json" else html).encode())


def write_tables(
    connection: Connection, study: Row[Any], pilot: bool, payments: bool, folder: Path
) -> None:
    for table in ["payments"] if payments else public_tables(parse_design(study.file)):
        _write(folder / f"{table}.csv", b"".join(export_table(connection, study, table, pilot)))


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)
    click.echo(f"Wrote {path}.")
