from pathlib import Path

import click

from topline.cli import options


@click.command()
@options.files
@options.output
def command(files: tuple[Path, ...], out: str, format_: str | None) -> None:
    """Turn any readable file into any written format."""
    from topline.cli.writer import transform

    raise click.exceptions.Exit(transform(files, None, out, format_))
