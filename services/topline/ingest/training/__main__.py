"""`python -m topline.ingest.training DATA [NETWORK...]` rebuilds the shipped weights."""

from pathlib import Path

import click

from topline.ingest.training.chords import train_chords
from topline.ingest.training.form import train_boundaries, train_keys
from topline.ingest.training.melody import train_melody_line, train_melody_track

# Each learns from what those before it find.
_TRAINERS = {
    "melody_track": train_melody_track,
    "melody_line": train_melody_line,
    "chords": train_chords,
    "keys": train_keys,
    "boundaries": train_boundaries,
}


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("networks", nargs=-1, type=click.Choice(list(_TRAINERS)))
def command(data: Path, networks: tuple[str, ...]) -> None:
    """Train on DATA, which holds the folders pop909, pop909-cl, pop909-structure and openewld."""
    for name, train in _TRAINERS.items():
        if name in networks or not networks:
            train(data)


if __name__ == "__main__":
    command()
