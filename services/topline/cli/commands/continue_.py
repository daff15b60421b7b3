from pathlib import Path

import click

from topline.cli import options


@click.command()
@options.files
@options.planning
@options.singing
@options.output
def command(files: tuple[Path, ...], out: str, format_: str | None, **asked: str | None) -> None:
    """Grow an opening into a whole song.

    --form and --chords describe what follows the opening.
    """
    from topline.cli.writer import transform
    from topline.music.request import Continue, parse_options

    raise click.exceptions.Exit(transform(files, parse_options(Continue, asked), out, format_))
