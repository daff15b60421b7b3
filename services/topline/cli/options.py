"""Options that several commands share. Values stay text here; `music.request` reads them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def _all_of(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


files = click.argument(
    "files", nargs=-1, required=True, metavar="FILE...", type=click.Path(path_type=Path)
)
model = click.option("--model", metavar="NAME", help="See `topline models`.  [default: topline]")
output = _all_of(
    click.option(
        "-o",
        "--out",
        required=True,
        metavar="OUT",
        help="A file ending in .mid .json .musicxml .mp3 .wav or .png, or a folder.",
    ),
    click.option("--format", "format_", metavar="ENDING", help="Of the files in a folder."),
)
singing = _all_of(
    click.option("--seed", metavar="N", help="The same seed gives the same song."),
    click.option("--range", help="C4-C5, or soprano, mezzo, alto, tenor, baritone or bass."),
    click.option("--density", help="sparse, medium, busy, or notes a bar."),
    click.option("--temperature", metavar="T", help="0.1 to 2; lower is safer.  [default: 1]"),
    click.option("--style", help="pop, ballad, rock, dance, plain or learned."),
    click.option("--title"),
    model,
)
planning = _all_of(
    click.option("--form", help='Such as "verse:8 chorus:8".'),
    click.option("--chords", help='"C G Am F", "C | G Am", or "verse: C G; chorus: F G".'),
    click.option("--decoding", metavar="sample|viterbi", help="How chords are chosen."),
)
