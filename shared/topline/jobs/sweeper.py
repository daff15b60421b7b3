"""The sweeper: mends what a dead worker or a lost message leaves behind."""

import logging
import threading

from sqlalchemy.exc import OperationalError

from topline.jobs import rows
from topline.store.database import Database

log = logging.getLogger(__name__)


def sweep(db: Database) -> None:
    with db.write() as connection:
        if freed := rows.free_expired(connection):
            log.warning("freed %d jobs whose worker went silent", freed)
        queues = rows.waiting_queues(connection)
    for queue in queues:
        db.announce(queue)


def run_sweeper(db: Database, stop: threading.Event) -> None:
    while not stop.wait(min(db.settings.lease_seconds / 3, 2)):
        try:
            sweep(db)
        except OperationalError as error:
            log.warning("the database is away: %s", error.orig)
