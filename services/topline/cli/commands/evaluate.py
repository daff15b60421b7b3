import json
from typing import TYPE_CHECKING, Literal

import click

from topline.cli.services import database
from topline.errors import InputError

if TYPE_CHECKING:
    from topline.music.corpus import Split
    from topline.music.song import Song

_LEAST_SONGS = 10


@click.command()
@click.option("--model", "models", multiple=True, default=["topline"], show_default=True)
@click.option(
    "--control", default="word-lstm-pop909", show_default=True, help="To test the judges."
)
@click.option("--corpus", default="pop909-structure", show_default=True)
@click.option("--split", type=click.Choice(["test", "validation"]), default="test")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0)
@click.option("--structure", is_flag=True, help="Measure the chord models instead.")
@click.option("--json", "as_json", is_flag=True)
def command(
    models: tuple[str, ...],
    control: str,
    corpus: str,
    split: Literal["test", "validation"],
    seed: int,
    structure: bool,
    as_json: bool,
) -> None:
    """Measure models on a corpus's held-out songs in one key and 4/4.

    Intervals are 95%, from resampling songs. The Turing test is judged by classifiers, not people.
    """
    if structure:
        figures = _structure(corpus, split)
        lines = (f"{name.replace('_', ' '):<28}{value:.3f}" for name, value in figures.items())
        click.echo(json.dumps(figures) if as_json else "\n".join(lines))
        return
    from topline.cli.evaluation.report import measure, single_key, table
    from topline.cli.writer import ready_model
    from topline.melody.recipes import usable

    songs = [song for song in _songs(corpus, split) if usable(song) and single_key(song)]
    if len(songs) < _LEAST_SONGS:
        raise InputError(
            "corpus", f"{corpus} has {len(songs)} such {split} songs; {_LEAST_SONGS} are needed"
        )
    ready = [ready_model(name) for name in (*models, control)]
    measured = [measure(model, songs, seed) for model in ready]
    if as_json:
        click.echo(json.dumps({"songs": len(songs), "models": measured}))
    else:
        click.echo("\n".join([f"{len(songs)} {split} songs of {corpus}", *table(measured)]))


def _songs(corpus: str, split: "Split") -> "list[Song]":
    from topline.store.corpora import songs_of

    with database().read() as connection:
        songs = (member.song for member in songs_of(connection, corpus, [split]))
        return [song for song in songs if "doubtful" not in song.origin]


def _structure(corpus: str, split: "Split") -> dict[str, float]:
    from topline.structure.arrays import shipped_arrays
    from topline.structure.evaluation import chord_nats, harmonising_accuracy

    songs = _songs(corpus, split)
    if not songs:
        raise InputError("corpus", f"{corpus} has no {split} songs")
    figures = dict(
        zip(
            ("hmm_nats_a_bar", "bigram_nats_a_bar"),
            chord_nats(shipped_arrays(), songs),
            strict=True,
        )
    )
    if sung := [song for song in songs if song.melody]:
        shares = harmonising_accuracy(shipped_arrays(), sung)
        figures |= zip(("harmonised_as_written", "tonic_as_written"), shares, strict=True)
    return figures
