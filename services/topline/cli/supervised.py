"""What a worker and the sweeper share as processes under a supervisor."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from topline.cli.services import database
from topline.errors import InputError

if TYPE_CHECKING:
    from topline.store.database import Database

pulse = click.option(
    "--pulse",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A file to touch every five seconds once ready, for a health check.",
)


def start(service: str) -> "Database":
    # Process 1 of a container ignores a signal for which it has no handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    from topline.jobs.presence import name_connections
    from topline.logs import start_logging
    from topline.settings import load_settings

    if load_settings().embedded:
        raise InputError(
            "TOPLINE_BROKER_URL",
            "set it to a Redis URL; without one, `topline serve` does the work",
        )
    start_logging(load_settings(), service)
    name_connections(service)
    return database(announcing=True)
