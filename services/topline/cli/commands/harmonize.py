from pathlib import Path

import click

from topline.cli import options


@click.command()
@options.files
@options.output
def command(files: tuple[Path, ...], out: str, format_: str | None) -> None:
    """Find chords for a melody."""
    from topline.cli.writer import transform
    from topline.music.request import Harmonize

    raise click.exceptions.Exit(transform(files, Harmonize(), out, format_))
