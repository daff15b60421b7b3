"""The sweeper: mends what a dead worker or a lost message leaves behind, and clears out the old."""

import logging
import threading
import time
from collections import Counter

from sqlalchemy.exc import OperationalError

from topline.jobs import rows
from topline.jobs.totals import count_batch
from topline.store.allowances import forget_full
from topline.store.database import Database
from topline.store.retention import delete_some_expired

_TIDYING_SECONDS = 60
log = logging.getLogger(__name__)


def sweep(db: Database) -> None:
    with db.write() as connection:
        queues = rows.waiting_queues(connection)
        freed = Counter(rows.free_expired(connection))
        for queue, jobs in sorted(freed.items()):
            log.warning("freed %d jobs on %s whose worker went silent", jobs, queue)
            count_batch(connection, queue, "expired", jobs)
    for queue in {*queues, *freed}:
        db.announce(queue)


def tidy(db: Database) -> bool:
    """Returns whether there may be more to delete."""
    with db.write() as connection:
        more = delete_some_expired(connection, db.settings.keep_days)
        forget_full(connection)
    return more


def run_sweeper(db: Database, stop: threading.Event) -> None:
    next_tidying = 0.0
    while not stop.wait(min(db.settings.lease_seconds / 3, 2)):
        try:
            sweep(db)
            began = time.monotonic()
            while next_tidying <= time.monotonic() < began + 2:
                if not tidy(db):
                    next_tidying = time.monotonic() + _TIDYING_SECONDS
        except OperationalError as error:
            log.warning("the database is away: %s", error.orig)
