"""Files that the render worker makes once and the database keeps."""

from typing import Any

from fastapi import HTTPException
from sqlalchemy import Row
from starlette.concurrency import run_in_threadpool

from topline.api.context import LONGEST_WAIT
from topline.api.waiting import Waiter
from topline.jobs.rows import enqueue
from topline.store.database import Database
from topline.store.renders import find_render, reserve_render


async def rendered(db: Database, waiter: Waiter, name: str, payload: str = "") -> bytes:
    """The file called `name`. See `topline.render.tasks` for the names and their payloads."""
    render = await run_in_threadpool(_cached, db, name)
    if not (render and render.content):
        await run_in_threadpool(_ask_for, db, name, payload)
        await waiter.finished(name, LONGEST_WAIT)
        render = await run_in_threadpool(_cached, db, name)
    if render and render.error:
        raise HTTPException(409, f"the file could not be made: {render.error}")
    if not (render and render.content):
        raise HTTPException(503, "the file is still being made; ask again", {"Retry-After": "5"})
    return bytes(render.content)


def _cached(db: Database, name: str) -> Row[Any] | None:
    with db.read() as connection:
        return find_render(connection, name)


def _ask_for(db: Database, name: str, payload: str) -> None:
    with db.write() as connection:
        if reserve_render(connection, name):
            enqueue(connection, "render", name, payload)
