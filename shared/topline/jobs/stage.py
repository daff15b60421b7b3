"""One kind of job, and the loop that claims, works and stores a batch of them."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from topline.errors import InputError
from topline.jobs import rows
from topline.jobs.rows import BULK, INTERACTIVE, Job
from topline.jobs.totals import Outcome, count_batch
from topline.store.database import Database
from topline.store.schema import new_id

MOST_ATTEMPTS = 4  # the first may be in a batch; the rest are alone
_LOOKING_UP = 0.04  # seconds of bulk work between looks for someone who waits
_GATHERING = 0.1  # seconds for which bulk jobs that trickle in may gather into a batch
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


def work_batch(db: Database, stage: Stage[Any], lowest: int = BULK) -> bool:
    """Do one batch, of priority `lowest` or above. Returns whether there was any."""
    lease, seconds = new_id(), db.settings.lease_seconds
    with db.write() as connection:
        jobs = rows.claim(connection, stage.queue, stage.batch, lease, seconds, lowest)
    if not jobs:
        return False
    if len(jobs) == stage.batch:  # there may be more, for a worker that is idle
        db.announce(stage.queue)
    began = time.monotonic()

    @contextmanager
    def ending(outcome: Outcome) -> Iterator[Connection]:
        with db.write() as connection:
            yield connection
            took = time.monotonic() - began
            count_batch(connection, stage.queue, outcome, len(jobs), took)
        facts = {"queue": stage.queue, "batch": len(jobs), "seconds": round(took, 3)}
        for request in {job.request_id for job in jobs}:
            log.info(outcome, extra=facts | {"request_id": request})

    def fail(reason: str) -> None:
        with ending("failed") as connection:
            if rows.complete(connection, lease):
                stage.fail(connection, jobs[0], reason)

    if jobs[0].attempts > MOST_ATTEMPTS:
        fail(f"the work failed {MOST_ATTEMPTS} times and was given up")
        return True
    try:
        with _renewing(db, lease):
            results = stage.work(jobs)
        with ending("done") as connection:
            held = rows.complete(connection, lease)
            if done := [pair for pair in zip(jobs, results, strict=True) if pair[0].id in held]:
                stage.finish(connection, done)
    except Exception as error:
        if isinstance(error, InputError) and len(jobs) == 1:
            fail(str(error))
        else:
            alone = {"request_id": jobs[0].request_id} if len(jobs) == 1 else None
            log.exception("a batch of %d on %s failed", len(jobs), stage.queue, extra=alone)
            with ending("retried") as connection:
                rows.release(connection, lease)
    if jobs[0].priority == BULK and jobs[0].attempts == 1 and len(jobs) < stage.batch:
        time.sleep(max(0, began + _GATHERING - time.monotonic()))
    return True


def giving_way(db: Database, stage: Stage[Any], jobs: Sequence[Job]) -> Callable[[], None]:
    """What a long batch calls between its steps, to do the work of anyone who waits meanwhile."""
    next_look = time.monotonic() + _LOOKING_UP

    def pause() -> None:
        nonlocal next_look
        if jobs[0].priority == INTERACTIVE or time.monotonic() < next_look:
            return
        with suppress(OperationalError):  # the batch may yet be stored, once the database is back
            with db.read() as connection:
                wanted = rows.someone_waits(connection, stage.queue)
            if wanted:
                # A thread of its own has none of the modes that the paused work has set in torch.
                with ThreadPoolExecutor(1) as aside:
                    aside.submit(work_batch, db, stage, INTERACTIVE).result()
        next_look = time.monotonic() + _LOOKING_UP

    return pause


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
