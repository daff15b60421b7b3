from pathlib import Path

import click


@click.group()
def command() -> None:
    """The model that plays the `learned` style."""


@command.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--epochs", type=click.IntRange(1), metavar="N", help="[default: 10]")
@click.option("-o", "--out", required=True, type=click.Path(file_okay=False, path_type=Path))
def train(data: Path, epochs: int | None, out: Path) -> None:
    """Write the band's weights and card to OUT. DATA holds pop909 and pop909-structure."""
    from topline.errors import InputError
    from topline.ingest.datasets import DATASETS, LABEL_SETS
    from topline.ingest.datasets.pop909_tracks import SOURCES, arranged_songs
    from topline.melody.band.card import ship_band
    from topline.melody.band.recipe import EPOCHS, trained

    songs, validation = (
        list(arranged_songs(data, "train")),
        list(arranged_songs(data, "validation")),
    )
    if not (songs and validation):
        raise InputError("data", f"{data} lacks POP909; run `topline corpus download {data}`")
    network, exams = trained(songs, validation, epochs=epochs or EPOCHS)
    card = ship_band(
        network,
        {d.name: d.credit for d in (*LABEL_SETS, *DATASETS.values()) if d.name in SOURCES},
        out,
        songs=len(songs),
        validation_songs=len(validation),
        rule_labelled=["parts", "the piano's split into bass and keys"],
        validation_by_epoch=[round(exam, 4) for exam in exams],
    )
    click.echo(
        f"{card.reference}: {min(exams):.2f} nats a note on {len(validation)} validation songs."
    )
