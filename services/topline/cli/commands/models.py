from pathlib import Path

import click

from topline.cli.services import database


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """List the melody models, or show one's card."""
    if not context.invoked_subcommand:
        context.invoke(list_)


@command.command("list")
def list_() -> None:
    """Every model and version, with its nats a note on its own validation songs."""
    from topline.store.models import all_cards

    with database().read() as connection:
        cards = all_cards(connection)
    for card in cards:
        nats = f"{card.metrics['nats']:.2f}" if "nats" in card.metrics else "  no"
        click.echo(
            f"{card.reference:<36}{card.parameters / 1e6:4.1f}M parameters  "
            f"{nats} nats  {', '.join(card.data)}"
        )


@command.command()
@click.argument("name")
def show(name: str) -> None:
    """A model's card, as JSON."""
    import msgspec

    from topline.store.models import find_card

    with database().read() as connection:
        click.echo(msgspec.json.format(msgspec.json.encode(find_card(connection, name))))


@command.command(hidden=True)
@click.argument("pairs", nargs=-1, required=True, metavar="SHIPPED=TRAINED...")
@click.option("--to", type=click.Path(path_type=Path), help="By default, into the package.")
def ship(pairs: tuple[str, ...], to: Path | None) -> None:
    """For `make train`: make trained models the shipped ones, with one copy index for all."""
    from msgspec.structs import replace

    from topline.music.guard import CopyIndex
    from topline.store import shipped
    from topline.store.models import find_model

    with database().read() as connection:
        names = dict(pair.split("=") for pair in pairs)
        models = {name: find_model(connection, trained) for name, trained in names.items()}
    index = CopyIndex.of([], b"".join(model.copy_index for model in models.values())).to_bytes()
    for name, (card, weights, _) in models.items():
        shipped.ship(shipped.Model(replace(card, name=name), weights, index), to or shipped.SHIPPED)


@command.command("ship-structure", hidden=True)
@click.argument("corpora", nargs=-1, required=True)
@click.option("--to", type=click.Path(path_type=Path), help="By default, into the package.")
def ship_structure(corpora: tuple[str, ...], to: Path | None) -> None:
    """For `make train`: fit the form and chord models on these corpora's training songs."""
    from topline.files import write_whole
    from topline.store.corpora import songs_of
    from topline.structure.arrays import SHIPPED
    from topline.structure.fitting import fit

    with database().read() as connection:
        songs = [s.song for corpus in corpora for s in songs_of(connection, corpus, ["train"])]
    arrays = fit([song for song in songs if "doubtful" not in song.origin])
    write_whole(to or SHIPPED, arrays.to_bytes())
