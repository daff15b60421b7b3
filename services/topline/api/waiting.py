"""Waiting for jobs to end without holding a thread or a database connection."""

import asyncio
import contextlib

from sqlalchemy.exc import SQLAlchemyError
from starlette.concurrency import run_in_threadpool

from topline.jobs.rows import unfinished
from topline.store.database import Database

_SOONEST, _LATEST = 0.005, 0.25  # seconds between looks


class Waiter:
    """One query looks for all who wait, often at first and less so as their work drags on."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._waiting: dict[asyncio.Future[None], tuple[str, float]] = {}
        self._joined = asyncio.Event()
        self._watcher: asyncio.Task[None] | None = None

    async def finished(self, subject: str, seconds: float) -> bool:
        """Wait until `subject` has no job left. Returns False if the time runs out first."""
        if seconds <= 0:
            return False
        loop = asyncio.get_running_loop()
        done = loop.create_future()
        self._waiting[done] = subject, loop.time()
        self._joined.set()
        if not self._watcher or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            await asyncio.wait([done], timeout=seconds)
            return done.done()
        finally:
            del self._waiting[done]

    async def _watch(self) -> None:
        while self._waiting:
            self._joined.clear()
            await asyncio.sleep(_SOONEST + len(self._waiting) / 20_000)
            asked = {done: subject for done, (subject, _) in self._waiting.items()}
            with contextlib.suppress(SQLAlchemyError):  # the next look may find the database back
                busy = await run_in_threadpool(self._unfinished, set(asked.values()))
                for done, subject in asked.items():
                    if subject not in busy and not done.done():
                        done.set_result(None)
            now = asyncio.get_running_loop().time()
            youngest = now - max((since for _, since in self._waiting.values()), default=now)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._joined.wait(), min(youngest / 20, _LATEST))

    def _unfinished(self, subjects: set[str]) -> dict[str, bool]:
        with self._db.read() as connection:
            return unfinished(connection, subjects)
