from pathlib import Path

import click

from topline.cli import options


@click.command()
@options.files
@click.option("--bars", help="Such as 9-16, counted from 1.  [default: all]")
@options.singing
@options.output
def command(files: tuple[Path, ...], out: str, format_: str | None, **asked: str | None) -> None:
    """Write a new melody over the same chords and form."""
    from topline.cli.writer import transform
    from topline.music.request import Rewrite, parse_options

    raise click.exceptions.Exit(transform(files, parse_options(Rewrite, asked), out, format_))
