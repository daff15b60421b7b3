import json
from pathlib import Path

import click

from topline.cli.services import database
from topline.errors import InputError
from topline.ingest.datasets import DATASETS, Dataset, dataset_in, dataset_named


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


@command.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--name", help="The corpus to add to; by default, the data set's name.")
def add(folder: Path, name: str | None) -> None:
    """Add the songs in a folder."""
    dataset = dataset_in(folder)
    if not dataset:
        raise InputError("folder", f"{folder} is laid out as none of {', '.join(DATASETS)}")
    _add(dataset, folder, name or dataset.name)


@command.command("list")
def list_() -> None:
    """Show each corpus and its size."""
    from topline.store.corpora import corpus_sizes

    with database().read() as connection:
        sizes = corpus_sizes(connection)
    for name, splits in sizes.items():
        shares = ", ".join(f"{songs} {split}" for split, songs in splits.items())
        click.echo(f"{name}: {sum(splits.values())} songs ({shares})")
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
    from topline.store.corpora import add_songs

    songs = list(dataset.read(folder))
    with database().write() as connection:
        added = add_songs(connection, name, songs)
    click.echo(f"{name}: added {added} of {len(songs)} songs. Credit and terms: {dataset.credit}.")
