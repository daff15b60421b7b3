"""The one way in for anything that costs work or space: once only, and within every limit."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, NamedTuple

from fastapi import Depends, Header, Request
from sqlalchemy import Connection
from starlette.concurrency import run_in_threadpool

from topline.api.callers import Caller
from topline.api.context import Patience
from topline.api.crowd import Crowd, Line, QueueFullError
from topline.api.problems import too_many
from topline.api.waiting import Waiter
from topline.errors import InputError
from topline.jobs.rows import INTERACTIVE
from topline.store.allowances import Allowance
from topline.store.database import Database
from topline.store.receipts import take_receipt
from topline.store.schema import new_id, now

_DAY = 86_400
_FOR_LINKS = 100  # renderings a day
_BYTES_A_JOB = 64 << 10  # a document or file that is sent counts as one more job for each of these


class Ticket(NamedTuple):
    id: str  # for the new thing
    owner: str
    client: str
    priority: int
    at: datetime


def quota_of(caller: Caller) -> Allowance | None:
    """Where only keys may order songs, a visitor who follows a link may still hear one."""
    if not caller.limits:
        return None
    return Allowance(f"jobs {caller.client}", caller.limits.jobs_per_day or _FOR_LINKS, _DAY)


class _Admitting:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.db: Database = request.app.state.db
        self.caller: Caller = request.state.caller

    @contextmanager
    def room(
        self,
        connection: Connection,
        line: Line | None,
        jobs: int = 1,
        size: int = 0,
        waits: bool = True,
    ) -> Iterator[int]:
        """Charge for jobs that the block adds to `line`, and give their priority."""
        crowd: Crowd = self.request.app.state.crowd
        priority = INTERACTIVE
        try:
            if line:
                priority = crowd.join(connection, self.caller, line, jobs, waits)
        except QueueFullError:
            self.request.state.no_room_at_all = jobs == 1  # see `doorman`
            raise
        try:
            if quota := quota_of(self.caller):
                cost = jobs + size // _BYTES_A_JOB
                if cost > quota.size:
                    raise InputError("body", f"it counts as {cost:,} jobs, of {quota.size:,} a day")
                if wait := quota.spend(connection, cost):
                    raise too_many(f"you may ask for {quota.size:,} jobs a day", wait)
            yield priority
        except Exception:
            if line:
                crowd.leave(self.caller, line, priority, jobs)
            raise


class _Creating(_Admitting):
    def __init__(self, request: Request, patience: float, idempotency_key: str | None) -> None:
        super().__init__(request)
        self.waiter: Waiter = request.app.state.waiter
        self.patience, self.idempotency_key = patience, idempotency_key
        self.ticket: Ticket | None = None  # once something new has been made

    async def create(
        self,
        asked: bytes,
        store: Callable[[Connection, Ticket], object],
        line: Line | None,
        jobs: int = 1,
        waits: bool = False,
    ) -> str:
        """The id of what `store` makes, or made at first. `asked` tells requests apart."""

        def once() -> str:
            new, caller = new_id(), self.caller
            with self.db.write() as connection:
                if key := self.idempotency_key:
                    digest = hashlib.sha256(asked).hexdigest()
                    if (first := take_receipt(connection, caller.owner, key, digest, new)) != new:
                        return first
                urgent = waits or bool(self.patience)
                with self.room(connection, line, jobs, len(asked), urgent) as priority:
                    self.ticket = Ticket(new, caller.owner, caller.client, priority, now())
                    store(connection, self.ticket)
            return new

        return await run_in_threadpool(once)


# FastAPI would build a class in a thread, which costs more than all that these do.
async def _admitting(request: Request) -> _Admitting:
    return _Admitting(request)


async def _creating(
    request: Request,
    patience: Patience,
    idempotency_key: Annotated[
        str | None,
        Header(max_length=200, description="Send a fresh UUID; a retry with it makes nothing new."),
    ] = None,
) -> _Creating:
    return _Creating(request, patience, idempotency_key)


Admitting = Annotated[_Admitting, Depends(_admitting)]
Creating = Annotated[_Creating, Depends(_creating)]
