import signal
import threading
from pathlib import Path

import click

from topline.cli import supervised


@click.command()
@supervised.pulse
def command(pulse: Path | None) -> None:
    """Put back jobs whose worker or message was lost, for a deployment with Redis."""
    db, stop = supervised.start("sweeper"), threading.Event()
    from topline.jobs.presence import show_life
    from topline.jobs.sweeper import run_sweeper

    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    show_life(db, pulse)
    run_sweeper(db, stop)
