"""How full the queues are, and whether there is room for more.

Counting rows for every request would cost more than the request. So each process counts now and
then, and adds what it has admitted since. Several processes can overshoot by what they admit
between two counts.
"""

import threading
import time
from collections import Counter
from typing import NamedTuple

from fastapi import HTTPException
from sqlalchemy import Connection

from topline.api.callers import Caller
from topline.api.problems import too_many
from topline.errors import InputError
from topline.jobs.rows import BULK, INTERACTIVE, census
from topline.settings import Settings

FRESH = 0.1  # seconds for which a count serves, or 40 times as long as it took if that is more
_MOST_URGENT = 16  # unfinished jobs of one client; its others count as bulk
_RETRY = 2  # seconds


class Line(NamedTuple):
    queues: tuple[str, ...]
    weight: int  # what a job takes of the workers' time or the table's space, in songs


SONGS = Line(("structure", "melody"), 1)
ROUNDS = Line(("preference",), 1)
UPLOADS = Line(("upload",), 20)
RENDERS = Line(("render",), 20)
_LINE_OF = {queue: line for line in (SONGS, ROUNDS, UPLOADS, RENDERS) for queue in line.queues}


class QueueFullError(HTTPException):
    def __init__(self) -> None:
        super().__init__(503, "the queue is full; try again", {"Retry-After": str(_RETRY)})


class Crowd:
    def __init__(self, settings: Settings) -> None:
        self._limits = {INTERACTIVE: settings.interactive_limit, BULK: settings.queue_limit}
        self._jobs: Counter[tuple[Line, int, str | None]] = Counter()  # None is every client
        self._stale_at = 0.0
        self._lock = threading.Lock()

    def join(
        self, connection: Connection, caller: Caller, line: Line, jobs: int, waits: bool
    ) -> int:
        """Count these jobs in and return their priority, or refuse them."""
        with self._lock:
            if time.monotonic() >= self._stale_at:
                self._recount(connection)
            urgent, bulk = (self._jobs[line, p, caller.client] for p in (INTERACTIVE, BULK))
            soon = jobs == 1 and (urgent < _MOST_URGENT if waits else not urgent + bulk)
            priority = INTERACTIVE if soon else BULK
            backlog = caller.limits.backlog if caller.limits else None
            limit = max(self._limits[priority] // line.weight, 1)
            if jobs > (most := min(limit, backlog or limit)):
                raise InputError("songs", f"ask for at most {most:,} at once")
            if backlog and urgent + bulk + jobs > backlog:
                raise too_many(f"you may have {backlog:,} unfinished jobs at a time", _RETRY)
            # Nobody may hold more than is still free, so there is always room for a newcomer.
            if (urgent if soon else bulk) + jobs > limit - self._jobs[line, priority, None]:
                raise QueueFullError
            self._add(line, priority, caller.client, jobs)
        return priority

    def leave(self, caller: Caller, line: Line, priority: int, jobs: int) -> None:
        """Count out jobs that were refused after all."""
        with self._lock:
            jobs = min(jobs, self._jobs[line, priority, caller.client])
            self._add(line, priority, caller.client, -jobs)

    def _add(self, line: Line, priority: int, client: str, jobs: int) -> None:
        self._jobs[line, priority, client] += jobs
        self._jobs[line, priority, None] += jobs

    def _recount(self, connection: Connection) -> None:
        began = time.monotonic()
        counted = census(connection)
        self._jobs.clear()
        for row in counted:
            if row.queue in _LINE_OF:
                self._add(_LINE_OF[row.queue], row.priority, row.client, row.jobs)
        took = time.monotonic() - began
        self._stale_at = began + min(max(FRESH, 40 * took), _RETRY)
