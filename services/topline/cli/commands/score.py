import json
from pathlib import Path

import click

from topline.cli import options


@click.command()
@options.files
@options.model
@click.option("--json", "as_json", is_flag=True, help='One line a file: {"file", "notes", "nats"}.')
def command(files: tuple[Path, ...], model: str | None, as_json: bool) -> None:
    """Say how surprising a model finds each song's sung notes."""
    from topline.cli.writer import carried_out, readable
    from topline.music.request import Score, parse_options

    request = parse_options(Score, {"model": model})
    refused: list[Path] = []
    for path, song in carried_out(readable(files, request, refused), request):
        notes, nats = song.origin["score"]["notes"], song.origin["score"]["nats"]
        if as_json:
            click.echo(json.dumps({"file": str(path), "notes": notes, "nats": nats}))
        else:
            each = f", {nats / notes:.2f} a note" if notes else ""
            click.echo(f"{path}: {notes} notes, {nats:.1f} nats{each}")
    raise click.exceptions.Exit(2 if refused else 0)
