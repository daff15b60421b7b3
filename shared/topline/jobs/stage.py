"""One kind of job, and the loop that claims, works and stores a batch of them."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from topline.errors import InputError
from topline.jobs import rows
from topline.jobs.rows import Job
from topline.store.database import Database
from topline.store.schema import new_id

MOST_ATTEMPTS = 4  # the first may be in a batch; the rest are alone
Result = TypeVar("Result")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stage(Generic[Result]):
    """`work` runs outside any transaction and may run twice, so it must be safe to repeat.

    `finish` or `fail` runs once for each job, in the transaction that removes its row. An
    InputError from `work` fails a lone job at once, with its message; other errors are retried.
    """

    queue: str
    work: Callable[[Sequence[Job]], Sequence[Result]]
    finish: Callable[[Connection, Sequence[tuple[Job, Result]]], None]
    fail: Callable[[Connection, Job, str], None]
    batch: int = 1


def work_batch(db: Database, stage: Stage[Any]) -> bool:
    """Do one batch. Returns whether there was any."""
    lease = new_id()
    with db.write() as connection:
        jobs = rows.claim(connection, stage.queue, stage.batch, lease, db.settings.lease_seconds)
    if not jobs:
        return False
    if jobs[0].attempts > MOST_ATTEMPTS:
        _fail(db, stage, jobs[0], lease, f"the work failed {MOST_ATTEMPTS} times and was given up")
        return True
    try:
        with _renewing(db, lease):
            results = stage.work(jobs)
        with db.write() as connection:
            held = rows.complete(connection, lease)
            if done := [pair for pair in zip(jobs, results, strict=True) if pair[0].id in held]:
                stage.finish(connection, done)
    except Exception as error:
        if isinstance(error, InputError) and len(jobs) == 1:
            _fail(db, stage, jobs[0], lease, str(error))
        else:
            log.exception("a batch of %d on %s failed", len(jobs), stage.queue)
            with db.write() as connection:
                rows.release(connection, lease)
    return True


def _fail(db: Database, stage: Stage[Any], job: Job, lease: str, reason: str) -> None:
    with db.write() as connection:
        if rows.complete(connection, lease):
            stage.fail(connection, job, reason)


@contextmanager
def _renewing(db: Database, lease: str) -> Iterator[None]:
    """Keep the lease from a thread, since Celery's solo pool stops its timers during a task."""
    seconds, over = db.settings.lease_seconds, threading.Event()

    def renew() -> None:
        while not over.wait(seconds / 3):
            try:
                with db.write() as connection:
                    rows.renew(connection, lease, seconds)
            except OperationalError as error:
                log.warning("could not renew a lease: %s", error.orig)

    threading.Thread(target=renew, name="lease", daemon=True).start()
    try:
        yield
    finally:
        over.set()
