import signal
import threading

import click

from topline.cli.services import database, start_logging


@click.command()
def command() -> None:
    """Put back jobs whose worker or message was lost, for a deployment with Redis."""
    from topline.jobs.sweeper import run_sweeper

    start_logging()
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    run_sweeper(database(announcing=True), stop)
