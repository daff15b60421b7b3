"""What the study commands do beside calling `topline.study`: read files, and work the queues."""

import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import click
from sqlalchemy import Connection, Row
from tqdm import tqdm

from topline.cli.services import stages_of
from topline.errors import InputError, quoted
from topline.jobs.stage import Stage, work_batch
from topline.jobs.sweeper import sweep
from topline.store.clips import clip_progress, find_clip_set
from topline.store.database import Database
from topline.store.studies import all_studies
from topline.study.design import MAX_FILE_BYTES, decode_file, parse_design
from topline.study.lifecycle import Summary
from topline.study.outlook import Outlook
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


def study_meant(connection: Connection, typed: str) -> Row[Any]:
    """The study whose id starts so."""
    found = [
        study for study in all_studies(connection) if study.id.startswith(typed.strip().lower())
    ]
    if len(found) != 1 or not typed.strip():
        raise InputError(
            "study",
            f"{len(found)} studies have an id like {quoted(typed)}; see `topline study list`",
        )
    return found[0]


def make_clips(db: Database, set_id: str, with_models: bool) -> None:
    """Wait until the clips are made. Without a broker, this process lends a hand."""

    @cache
    def stages() -> list[Stage[Any]]:
        workers = ("structure", "melody", "study") if with_models else ("study",)
        return [stage for worker in workers for stage in stages_of(worker, db)]

    with tqdm(unit="clip", leave=False, disable=None) as bar:
        while True:
            with db.read() as connection:
                clip_set = find_clip_set(connection, set_id)
                done, bar.total = clip_progress(connection, set_id)
            bar.update(done - bar.n)
            if not clip_set or clip_set.error:
                raise InputError("clips", clip_set.error if clip_set else "they have been deleted")
            if clip_set.songs:
                return
            if not (db.settings.embedded and sum(work_batch(db, stage) for stage in stages())):
                sweep(db)  # the rest is another worker's, and it may have died
                time.sleep(0.2)


def show_outlook(outlook: Outlook) -> None:
    for name, line in outlook.lines:
        click.echo(f"{name:<13}{line}")
    for warning in outlook.warnings:
        click.echo(f"Warning: {warning}")


def show_links(summary: Summary, url: str) -> None:
    click.echo(f"Study {summary.id} is {summary.state}.")
    click.echo(f"Pilot link:        {url.rstrip('/')}{summary.pilot_link}")
    if summary.state == "open":
        click.echo(f"For participants:  {url.rstrip('/')}{summary.link}")
    else:
        click.echo(f"When you are ready: topline study open {summary.id[:8]}")
