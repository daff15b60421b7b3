import click

from topline.cli.services import WORKERS, database, stages_of, start_logging
from topline.errors import InputError


@click.command()
@click.argument("service", type=click.Choice(WORKERS))
def command(service: str) -> None:
    """Run one service's worker, for a deployment with Redis."""
    from topline.jobs.worker import run_worker

    start_logging()
    db = database(announcing=True)
    if db.settings.embedded:
        raise InputError(
            "TOPLINE_BROKER_URL",
            "set it to a Redis URL; without one, `topline serve` does the work",
        )
    run_worker(db, stages_of(service, db))
