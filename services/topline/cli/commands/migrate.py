import click

from topline.cli.services import database


@click.command()
def command() -> None:
    """Create or upgrade the database's tables. Every service also does so when it starts."""
    database()
    click.echo("The database is up to date.")
