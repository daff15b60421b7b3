"""Waiting for jobs without holding a thread or a database connection."""

import asyncio
import contextlib
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy.exc import SQLAlchemyError
from starlette.concurrency import run_in_threadpool

from topline.jobs.rows import unfinished
from topline.store.database import Database

_SOONEST, _LATEST = 0.005, 0.25  # seconds between looks
_MOST_WAITING = 10_000  # in one process; any more are answered at once


class _Wait(NamedTuple):
    subject: str
    while_held: Collection[bool]  # it goes on while the job's being held is among these
    since: float


class Waiter:
    """One query looks for all who wait, often at first and less so as their work drags on."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._waiting: dict[asyncio.Future[bool], _Wait] = {}
        self._joined = asyncio.Event()
        self._watcher: asyncio.Task[None] | None = None
        self._closed = False

    def __len__(self) -> int:
        return len(self._waiting)

    async def finished(self, subject: str, seconds: float) -> bool:
        """Wait until `subject` has no job left. Returns False if the time runs out first."""
        return await self._wait(subject, (False, True), seconds)

    async def changed(self, subject: str, held: bool, seconds: float) -> bool:
        """Wait until a worker takes `subject` up or, if it is `held`, lets it go."""
        return await self._wait(subject, (held,), seconds)

    def close(self) -> None:
        """End every wait, now and from now on, as if its time had run out."""
        self._closed = True
        for done in self._waiting:
            if not done.done():
                done.set_result(False)

    async def _wait(self, subject: str, while_held: Collection[bool], seconds: float) -> bool:
        if seconds <= 0 or self._closed or len(self) >= _MOST_WAITING:
            return False
        loop = asyncio.get_running_loop()
        done = loop.create_future()
        self._waiting[done] = _Wait(subject, while_held, loop.time())
        self._joined.set()
        if not self._watcher or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            await asyncio.wait([done], timeout=seconds)
            return done.done() and done.result()
        finally:
            del self._waiting[done]

    async def _watch(self) -> None:
        while self._waiting:
            self._joined.clear()
            await asyncio.sleep(_SOONEST + len(self._waiting) / 20_000)
            asked = dict(self._waiting)
            with contextlib.suppress(SQLAlchemyError):  # the next look may find the database back
                held = await run_in_threadpool(
                    self._unfinished, {w.subject for w in asked.values()}
                )
                for done, wait in asked.items():
                    if held.get(wait.subject) not in wait.while_held and not done.done():
                        done.set_result(True)
            now = asyncio.get_running_loop().time()
            youngest = now - max((wait.since for wait in self._waiting.values()), default=now)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._joined.wait(), min(youngest / 20, _LATEST))

    def _unfinished(self, subjects: set[str]) -> dict[str, bool]:
        with self._db.read() as connection:
            return unfinished(connection, subjects)
