from pathlib import Path

import click

from topline.cli import options


@click.command()
@options.files
@click.option("--seed", metavar="N", help="For another band.  [default: the song's]")
@options.output
def command(files: tuple[Path, ...], out: str, format_: str | None, seed: str | None) -> None:
    """Write bass, keys and a counter-melody for a song: the `learned` style.

    Without --seed, a song that has them keeps them in every bar that has not been edited.
    """
    from topline.cli.writer import transform
    from topline.music.request import Arrange, parse_options

    request = parse_options(Arrange, {"seed": seed})
    raise click.exceptions.Exit(transform(files, request, out, format_))
