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
        click.echo(
            f"{card.reference:<36}{card.parameters / 1e6:4.1f}M parameters  "
            f"{card.metrics['nats']:.2f} nats  {', '.join(card.data)}"
        )


@command.command()
@click.argument("name")
def show(name: str) -> None:
    """A model's card, as JSON."""
    import msgspec

    from topline.store.models import find_card

    with database().read() as connection:
        click.echo(msgspec.json.format(msgspec.json.encode(find_card(connection, name))))
