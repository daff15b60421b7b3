"""Many songs in one request."""

import re
import time
from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, HTTPException, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, Field, model_validator
from sqlalchemy import Connection, Row
from starlette.concurrency import run_in_threadpool

from topline.api.admission import Creating, Ticket
from topline.api.context import Calling, Db, Patience, Waiting, needs
from topline.api.crowd import SONGS
from topline.api.events import LONGEST_STREAM, progress
from topline.api.paging import Page, Paging
from topline.api.replies import json_reply
from topline.api.song_resource import SongResource, has_ended, song_resources
from topline.api.waiting import Waiter
from topline.errors import InputError
from topline.jobs.orders import Order, cancel_orders, place_orders
from topline.jobs.rows import unfinished
from topline.music.request import MAX_SEED, Compose, Options
from topline.store.batches import (
    add_batch,
    batches,
    find_batch,
    songs_in,
    statuses_in,
    unfinished_in,
)
from topline.store.database import Database
from topline.store.schema import ID_PATTERN, new_id

router = APIRouter(prefix="/v1/batches", tags=["batches"], dependencies=[needs("songs")])
MOST_SONGS = 1000
_EXAMPLES = [
    {"count": 3, "options": {"seed": 7, "key": "A minor"}},
    {"songs": [{"tempo": 80}, {"tempo": 120, "range": "alto"}]},
]


class Batch(Options):
    songs: list[Compose] | None = Field(None, min_length=1, max_length=MOST_SONGS)
    count: int | None = Field(None, ge=1, le=MOST_SONGS, description="In place of `songs`.")
    options: Compose | None = Field(None, description="For `count` songs, whose seeds count up.")

    @model_validator(mode="after")
    def _one_way(self) -> "Batch":
        if bool(self.songs) == bool(self.count) or (self.songs and self.options):
            raise InputError("songs", "give either a list of songs, or count and any options")
        return self

    def requests(self) -> list[Compose]:
        first = self.options or Compose()
        seeds = ((first.seed + n) % (MAX_SEED + 1) for n in range(self.count or 0))
        return self.songs or [first.model_copy(update={"seed": seed}) for seed in seeds]


class BatchResource(BaseModel):
    id: str
    status: Literal["queued", "running", "done"] = Field(description="Done once all have ended.")
    total: int
    done: int
    failed: int
    cancelled: int
    created_at: datetime


def _own_batch(db: Db, caller: Calling, batch_id: str) -> Row[Any]:
    with db.read() as connection:
        row = find_batch(connection, batch_id) if re.fullmatch(ID_PATTERN, batch_id) else None
    if not row:
        raise HTTPException(404, "there is no batch with this id")
    caller.needs_to_own(row.owner, "batch")
    return row


OwnBatch = Annotated[Row[Any], Depends(_own_batch)]


@router.post("", status_code=202, response_model=BatchResource)
async def order_batch(
    creating: Creating, batch: Annotated[Batch, Body(examples=_EXAMPLES)]
) -> Response:
    """Ask for up to 1,000 songs. All of them are accepted, or none."""
    requests = batch.requests()

    def store(connection: Connection, ticket: Ticket) -> None:
        add_batch(connection, ticket.id, ticket.owner)
        orders = {new_id(): Order(request, None) for request in requests}
        columns = {"owner": ticket.owner, "batch_id": ticket.id}
        place_orders(connection, orders, ticket.priority, ticket.client, **columns)

    asked = b"batch" + batch.model_dump_json(exclude_unset=True).encode()
    batch_id = await creating.create(asked, store, SONGS, len(requests))
    row = await run_in_threadpool(_own_batch, creating.db, creating.caller, batch_id)
    await _ended(creating.db, creating.waiter, creating.patience, batch_id)
    resource = await run_in_threadpool(_resource, creating.db, row)
    status = 200 if has_ended(resource) else 202
    return json_reply(resource, status, Location=f"/v1/batches/{batch_id}")


@router.get("", response_model=Page[BatchResource])
def list_batches(paging: Paging) -> Response:
    """Your batches, newest first."""
    return paging.own(batches, _resources)


@router.get("/{batch_id}", response_model=BatchResource)
async def read_batch(db: Db, waiter: Waiting, patience: Patience, batch: OwnBatch) -> Response:
    """How far it has come. Honours `Prefer: wait=N`."""
    await _ended(db, waiter, patience, batch.id)
    return json_reply(await run_in_threadpool(_resource, db, batch))


@router.get("/{batch_id}/songs", response_model=Page[SongResource])
async def batch_songs(
    paging: Paging, waiter: Waiting, patience: Patience, batch: OwnBatch
) -> Response:
    """In the order asked. With `Prefer: wait=N`, it waits for this page's songs to end."""
    first = int(place[0]) if (place := paging.place(r"\d{1,6}")) else 0
    await _ended(paging.db, waiter, patience, batch.id, first, paging.limit)
    query = songs_in(batch.id, first)
    return await run_in_threadpool(
        paging.page, query, song_resources, lambda row: str(row.position + 1)
    )


@router.get("/{batch_id}/events", response_class=EventSourceResponse)
async def batch_events(db: Db, waiter: Waiting, batch: OwnBatch) -> AsyncIterator[ServerSentEvent]:
    """A `progress` event whenever the counts change, and `end` when all songs have ended."""

    async def change(seen: dict[str, Any]) -> bool:
        left = await run_in_threadpool(_unfinished, db, batch.id)
        if len(left) != seen["total"] - seen["done"] - seen["failed"] - seen["cancelled"]:
            return True
        return await waiter.finished(left[0], LONGEST_STREAM)

    read = partial(_resource, db, batch)
    async for event in progress(await run_in_threadpool(read), read, change):
        yield event


@router.post("/{batch_id}/cancel", response_model=BatchResource)
def cancel_batch(db: Db, batch: OwnBatch) -> Response:
    """Cancel the songs that are unfinished. Those that are done stay."""
    cancel_orders(db, _unfinished(db, batch.id))
    return json_reply(_resource(db, batch))


async def _ended(
    db: Database,
    waiter: Waiter,
    seconds: float,
    batch_id: str,
    first: int = 0,
    most: int | None = None,
) -> None:
    deadline = time.monotonic() + seconds
    while seconds and (left := await run_in_threadpool(_unfinished, db, batch_id, first, most)):
        if not await waiter.finished(left[-1], deadline - time.monotonic()):
            return


def _unfinished(
    db: Database, batch_id: str, first: int = 0, most: int | None = None
) -> Sequence[str]:
    with db.read() as connection:
        return unfinished_in(connection, batch_id, first, most)


def _resource(db: Database, batch: Row[Any]) -> dict[str, Any]:
    with db.read() as connection:
        return _resources(connection, [batch])[0]


def _resources(connection: Connection, rows: Sequence[Row[Any]]) -> list[dict[str, Any]]:
    resources = []
    for row in rows:
        counts = statuses_in(connection, row.id)
        begun = counts["queued"] < counts.total() or any(
            unfinished(connection, unfinished_in(connection, row.id, most=1)).values()
        )
        status = "done" if not counts["queued"] else "running" if begun else "queued"
        ends = {name: counts[name] for name in ("done", "failed", "cancelled")}
        resources.append(
            {
                "id": row.id,
                "status": status,
                "total": counts.total(),
                **ends,
                "created_at": row.created_at,
            }
        )
    return resources
