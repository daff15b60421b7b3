"""From a checked file to links: storing the study, waiting for its clips, and opening it."""

import time
from functools import cache
from typing import Any

import click
from tqdm import tqdm

from topline.cli.services import stages_of
from topline.errors import InputError
from topline.jobs.stage import Stage, work_batch
from topline.jobs.sweeper import sweep
from topline.store.clips import clip_progress, find_clip_set
from topline.store.database import Database
from topline.study import lifecycle
from topline.study.design import parse_design
from topline.study.outlook import Outlook, check
from topline.study.stimuli.sources import Folders


def create_study(db: Database, file: str, folders: Folders) -> str:
    with db.read() as connection:
        checked = check(connection, file, folders)
    show_outlook(checked.outlook)
    with db.write() as connection:
        return lifecycle.create(connection, file, checked)


def hand_over(db: Database, study_id: str, opening: bool, url: str) -> None:
    """Wait for the clips, and show the study's links."""
    with db.read() as connection:
        design = parse_design(lifecycle.study_named(connection, study_id).file)
    make_clips(db, study_id, any(system.model for system in design.systems))
    with db.write() as connection:
        if opening:
            lifecycle.open_study(connection, study_id)
        summary = lifecycle.summary_of(connection, lifecycle.study_named(connection, study_id))
    click.echo(f"Study {summary.id} is {summary.state}.")
    click.echo(f"Pilot link:        {url.rstrip('/')}{summary.pilot_link}")
    if summary.state == "open":
        click.echo(f"For participants:  {url.rstrip('/')}{summary.link}")
    else:
        click.echo(f"When you are ready: topline study open {summary.id[:8]}")


def make_clips(db: Database, set_id: str, with_models: bool) -> None:
    """Wait until the clips are made. Without a broker, this process lends a hand."""

    @cache
    def stages() -> list[Stage[Any]]:
        workers = ("structure", "melody", "study") if with_models else ("study",)
        return [stage for worker in workers for stage in stages_of(worker, db)]

    with db.read() as connection:
        done, total = clip_progress(connection, set_id)
    if done < total and not db.settings.embedded:
        click.echo("Waiting for the structure, melody and study workers.", err=True)
    with tqdm(total=total, unit="clip", leave=False, disable=None) as bar:
        while True:
            with db.read() as connection:
                clip_set = find_clip_set(connection, set_id)
                done, _ = clip_progress(connection, set_id)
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
