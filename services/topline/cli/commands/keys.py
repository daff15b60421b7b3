from typing import Any

import click

from topline.cli.services import database


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """Make, list and revoke API keys."""
    if not context.invoked_subcommand:
        context.invoke(list_)


@command.command()
@click.argument("name")
@click.option(
    "--scope",
    "scopes",
    multiple=True,
    help="songs, searches, metrics or admin; repeat it for several. [default: songs, searches]",
)
@click.option("--requests-per-minute", type=int, help="In place of the host's setting.")
@click.option("--jobs-per-day", type=int, help="Likewise.")
@click.option("--backlog", type=int, help="Likewise: the most unfinished jobs.")
@click.option("--succeeds", metavar="ID", help="Share the songs and usage of this key.")
def create(scopes: tuple[str, ...], **options: Any) -> None:
    """Print a new key. It is shown only this once."""
    from topline.music.request import parse_options
    from topline.store.keys import NewKey, add_key

    named = " ".join(scopes).replace(",", " ").lower().split()
    new = parse_options(NewKey, options | {"scopes": named or None})
    with database().write() as connection:
        click.echo(add_key(connection, new)[1])


@command.command("list")
def list_() -> None:
    """Each key's id, date, scopes and name."""
    from topline.store.keys import all_keys

    with database().read() as connection:
        for row in all_keys(connection):
            rights = "revoked" if row.revoked_at else row.scopes
            click.echo(f"{row.id}  {row.created_at:%Y-%m-%d}  {rights:<24}{row.name}")


@command.command()
@click.argument("key", metavar="ID")
def revoke(key: str) -> None:
    """Stop a key, given its id or the key itself. Its songs stay."""
    from topline.store.keys import revoke_key

    key_id = key.strip().removeprefix("tl_").partition("_")[0]
    with database().write() as connection:
        revoke_key(connection, key_id)
    click.echo(f"Revoked {key_id}.")
