from pathlib import Path

import click

from topline.cli import supervised
from topline.cli.services import WORKERS, stages_of


@click.command()
@click.argument("service", type=click.Choice(WORKERS))
@supervised.pulse
@click.option(
    "--timeout",
    type=click.IntRange(0, 10**6),
    metavar="SECONDS",
    help="Exit if one batch takes this long; 0 is no limit.  [default: 600, and 0 for train]",
)
def command(service: str, pulse: Path | None, timeout: int | None) -> None:
    """Run one service's worker, for a deployment with Redis."""
    db = supervised.start(service)
    from topline.jobs.presence import show_life
    from topline.jobs.worker import run_worker

    stages = stages_of(service, db)
    show_life(db, pulse)
    usual = 0 if service == "train" else 600
    run_worker(db, stages, usual if timeout is None else timeout)
