"""A Celery worker that serves some stages."""

import faulthandler
import logging
import threading
import time
from collections.abc import Sequence
from typing import Any

from celery.worker import state
from sqlalchemy.exc import OperationalError

from topline.jobs.broker import LOOK, celery_app
from topline.jobs.stage import Stage, work_batch
from topline.store.database import Database

_STOPPING = threading.Event()
_AT_WORK: list[threading.Lock] = []  # one for each worker in this process
log = logging.getLogger(__name__)


def stop_threads(seconds: float) -> None:
    """Give workers that run as threads this long to store their batches. They claim no more."""
    _STOPPING.set()
    deadline = time.monotonic() + seconds
    for at_work in _AT_WORK:
        at_work.acquire(timeout=max(0, deadline - time.monotonic()))


def run_worker(db: Database, stages: Sequence[Stage[Any]], timeout: float = 0) -> None:
    """Serve until stopped. On SIGTERM the batch in hand is finished first.

    A batch that takes `timeout` seconds ends the process, which would otherwise renew its lease
    for ever. The jobs are then tried again like those of any dead worker.
    """
    # Each thread needs an app of its own: with a shared one, only the last queue is consumed.
    app = celery_app(db.settings)
    app.set_current()
    _AT_WORK.append(at_work := threading.Lock())

    def work(stage: Stage[Any]) -> bool:
        if state.should_stop is not None or _STOPPING.is_set():
            return False
        if timeout:
            faulthandler.dump_traceback_later(timeout, exit=True)
        try:
            with at_work:
                return work_batch(db, stage)
        finally:
            if timeout:
                faulthandler.cancel_dump_traceback_later()

    def look(_queue: str) -> None:
        try:
            # Stages take turns, so that a long queue does not starve its neighbour.
            while sum(map(work, stages)):
                pass
        except OperationalError as error:
            log.warning("the database is away: %s", error.orig)

    app.task(look, name=LOOK, shared=False)
    own_process = threading.current_thread() is threading.main_thread()
    worker = (app.Worker if own_process else app.WorkController)(
        queues=[stage.queue for stage in stages],
        pool_cls="solo",  # CUDA and OpenMP do not survive a fork
        concurrency=1,
        quiet=True,
        redirect_stdouts=False,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    for stage in stages:
        db.announce(stage.queue)
    worker.start()
