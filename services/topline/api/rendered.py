"""Files that the render worker makes once and the database keeps."""

from typing import Any

from fastapi import HTTPException
from sqlalchemy import Row
from sqlalchemy.exc import IntegrityError
from starlette.concurrency import run_in_threadpool

from topline.api.admission import Admitting
from topline.api.context import LONGEST_WAIT
from topline.api.crowd import RENDERS
from topline.api.waiting import Waiter
from topline.jobs.rows import enqueue
from topline.store.database import Database
from topline.store.renders import find_render, reserve_render


async def rendered(
    admitting: Admitting, waiter: Waiter, name: str, payload: str = "", song_id: str | None = None
) -> bytes:
    """The file called `name`. See `topline.render.tasks` for the names and their payloads."""
    db = admitting.db
    render = await run_in_threadpool(_cached, db, name)
    if not (render and render.content):
        await run_in_threadpool(_ask_for, admitting, name, payload, song_id)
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


def _ask_for(admitting: Admitting, name: str, payload: str, song_id: str | None) -> None:
    """Only the first to ask for a song's file pays. The instruments are few, and free."""
    try:
        with admitting.db.write() as connection:
            if not reserve_render(connection, name, song_id):
                return None
            if not song_id:
                return enqueue(connection, "render", name, payload)
            with admitting.room(connection, RENDERS) as priority:
                enqueue(connection, "render", name, payload, priority, admitting.caller.client)
    except IntegrityError:
        raise HTTPException(404, "this song has just been deleted") from None
