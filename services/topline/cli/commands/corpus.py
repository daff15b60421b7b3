import json
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from topline.cli.services import database
from topline.errors import InputError, quoted
from topline.ingest.datasets import DATASETS, LABEL_SETS, Dataset, dataset_in, dataset_named

if TYPE_CHECKING:
    from topline.store.database import Database


@click.group()
def command() -> None:
    """Collect songs to train and evaluate on."""


@command.command(epilog=f"Known data sets: {', '.join(DATASETS)}.")
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.option("--server", default="https://github.com", help="A mirror to use in place of GitHub.")
def fetch(names: tuple[str, ...], server: str) -> None:
    """Download public data sets at their pinned commits, and add them."""
    from topline.ingest.fetch import fetch
    from topline.settings import load_settings

    for dataset in [dataset_named(name) for name in names]:
        _add(dataset, fetch(dataset, load_settings().folder("downloads"), server), dataset.name)


@command.command(hidden=True)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--server", default="https://github.com")
def download(folder: Path, server: str) -> None:
    """For `make train`: put each data set that FOLDER lacks there, under its name."""
    from topline.ingest.fetch import fetch

    for dataset in (*DATASETS.values(), *LABEL_SETS):
        if not (folder / dataset.name).exists():
            folder.mkdir(parents=True, exist_ok=True)
            fetch(dataset, folder, server).rename(folder / dataset.name)


@command.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--name", help="The corpus to add to; by default, named after the first path.")
@click.option("--json", "as_json", is_flag=True, help="Report as one JSON object for each file.")
def add(paths: tuple[Path, ...], name: str | None, as_json: bool) -> None:
    """Add MIDI, MusicXML and JSON songs from files, folders and zip archives.

    Says of every file whether it was taken, a duplicate or refused. Fails only if all were refused.
    """
    from topline.intake.sources import arrivals_in
    from topline.store.ingestions import start_ingestion

    datasets = {path: dataset for path in paths if (dataset := dataset_in(path))}
    for path, dataset in datasets.items():
        _add(dataset, path, name or dataset.name)
    if not (own := [path for path in paths if path not in datasets]):
        return
    db = database()
    name = name or _name_for(own[0])
    ingestion = start_ingestion(db, name, arrivals_in(*own))
    _work_through(db, ingestion)
    if not _report(db, name, ingestion, as_json):
        raise InputError("paths", "they hold no song that could be read")
    click.echo(f"Tune a model on it with: topline train NAME --corpus {name}", err=True)


@command.command()
@click.argument("name")
@click.option("--json", "as_json", is_flag=True)
def report(name: str, as_json: bool) -> None:
    """Show the report on the files last added to a corpus, finishing them if need be."""
    from topline.store.ingestions import ingestions_of

    db = database()
    with db.read() as connection:
        latest = ingestions_of(connection, name, 1)
    if not latest:
        raise InputError("corpus", f"no files have been added to {quoted(name)}")
    _work_through(db, latest[0].id)
    _report(db, name, latest[0].id, as_json)


@command.command()
@click.argument("name")
@click.argument("songs", nargs=-1)
@click.option("--all", "whole", is_flag=True, help="Remove the whole corpus.")
def remove(name: str, songs: tuple[str, ...], whole: bool) -> None:
    """Remove songs from a corpus. Models already trained on them stay as they are."""
    from topline.store.corpora import remove_songs
    from topline.store.ingestions import remove_corpus

    if whole == bool(songs):
        raise InputError("songs", "name the songs to remove, or give --all")
    with database().write() as connection:
        if whole and not remove_corpus(connection, name):
            raise InputError("corpus", f"there is none named {quoted(name)}")
        for song in songs:
            if not remove_songs(connection, name, song):
                raise InputError("songs", f"{quoted(name)} has no song named {quoted(song)}")


@command.command("list")
@click.argument("name", required=False)
def list_(name: str | None) -> None:
    """Show each corpus and its size, or the songs in one."""
    from topline.music.trainable import why_untrainable
    from topline.store.corpora import corpus_sizes, songs_of

    if name:
        with database().read() as connection:
            for title, split, song in songs_of(connection, name):
                unfit = why_untrainable(song)
                use = f"not for training, as {unfit}" if unfit else split
                click.echo(f"{title}: {song.key}, {song.meter}, {song.bars} bars; {use}")
        return
    with database().read() as connection:
        sizes = corpus_sizes(connection)
    for corpus, splits in sizes.items():
        shares = ", ".join(f"{songs} {split}" for split, songs in splits.items())
        click.echo(f"{corpus}: {sum(splits.values())} songs ({shares})")
    if not sizes:
        click.echo("There is no corpus yet. Try: topline corpus fetch neuralmelody")


@command.command()
@click.argument("name")
@click.option("--json", "as_json", is_flag=True)
def stats(name: str, as_json: bool) -> None:
    """Count a corpus's two-bar samples, notes and words."""
    from topline.music.samples import corpus_statistics
    from topline.store.corpora import songs_of

    with database().read() as connection:
        figures = corpus_statistics(songs_of(connection, name))
    if as_json:
        click.echo(json.dumps({key.replace(" ", "_"): value for key, value in figures.items()}))
        return
    for key, value in figures.items():
        click.echo(f"{key:<18}{value:>8,.{0 if value == int(value) else 2}f}")


def _add(dataset: Dataset, folder: Path, name: str) -> None:
    from topline.ingest.fingerprint import fingerprint
    from topline.store.corpora import add_marks, add_songs, check_corpus_name

    check_corpus_name(name)
    songs = list(dataset.read(folder))
    with database().write() as connection:
        added = add_songs(connection, name, songs)
        for member in songs if added else ():
            add_marks(connection, name, member.name, fingerprint(member.song))
    click.echo(f"{name}: added {added} of {len(songs)} songs. Credit and terms: {dataset.credit}.")


def _name_for(path: Path) -> str:
    from topline.intake.text import one_line

    stem = path.resolve().name if path.is_dir() else path.stem
    return re.sub(r"[^\w.]+", "-", one_line(stem)).strip("-.")[:64] or "songs"


def _work_through(db: "Database", ingestion: str) -> None:
    """Work as an ingest worker would, beside any that are running, until no file waits."""
    from tqdm import tqdm

    from topline.ingest.tasks import corpus_stage
    from topline.jobs.stage import work_batch
    from topline.jobs.sweeper import sweep
    from topline.store.ingestions import progress

    stage = corpus_stage(db)
    with tqdm(unit="file", leave=False, disable=None) as bar:
        while True:
            with db.read() as connection:
                counts = progress(connection, ingestion)
            bar.total = sum(counts.values())
            bar.update(bar.total - counts["waiting"] - bar.n)
            if not counts["waiting"]:
                return
            if not work_batch(db, stage):
                sweep(db)  # the rest are another worker's, and it may have died
                time.sleep(0.2)


def _report(db: "Database", corpus: str, ingestion: str, as_json: bool) -> bool:
    """Returns whether any file is now in the corpus."""
    from topline.store.ingestions import progress, reports

    with db.read() as connection:
        for row in reports(connection, ingestion):
            line = f"{row['outcome']:<10} {row['file']}: {row['detail']}".removesuffix(": ")
            click.echo(json.dumps(row) if as_json else line)
        counts = {outcome: n for outcome, n in progress(connection, ingestion).items() if n}
    summary = ", ".join(f"{n} {outcome}" for outcome, n in counts.items()) or "no files"
    click.echo(f"{corpus}: {summary}.", err=as_json)
    return bool(counts.keys() - {"refused"})
