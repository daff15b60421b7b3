"""A stored song as clients see it, and the one way in which routes ask for a new one."""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

import msgspec
from fastapi import Depends, Header, HTTPException, Response
from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row
from starlette.concurrency import run_in_threadpool

from topline.api.context import Db, Patience, Waiting
from topline.errors import InputError
from topline.jobs.orders import Order, place_order
from topline.jobs.rows import BULK, INTERACTIVE, unfinished
from topline.music.request import Request
from topline.music.song import Song, song_to_json, stored_song
from topline.store.database import Database
from topline.store.schema import ID_PATTERN
from topline.store.songs import Status, find_song, song_with_key


class SongResource(BaseModel):
    id: str
    status: Status
    song: dict[str, Any] | None = Field(description="The song document, once it is done.")
    error: str | None = Field(description="Why it failed.")
    parent: str | None = Field(description="The song of which this is a new version.")
    created_at: datetime


def song_row(connection: Connection, song_id: str) -> Row[Any]:
    row = find_song(connection, song_id) if re.fullmatch(ID_PATTERN, song_id) else None
    if not row:
        raise HTTPException(404, "there is no song with this id")
    return row


def finished_song(db: Database, song_id: str) -> Song:
    with db.read() as connection:
        row = song_row(connection, song_id)
    if row.status == "failed":
        raise HTTPException(409, f"this song failed: {row.error}")
    if row.status != "done":
        raise HTTPException(409, "this song is not finished yet", {"Retry-After": "1"})
    return stored_song(row.document)


def song_response(db: Database, song_id: str, done: int = 200, pending: int = 200) -> Response:
    with db.read() as connection:
        row = song_row(connection, song_id)
        waiting = row.status == "queued"
        running = waiting and unfinished(connection, [song_id]).get(song_id)
    resource = {
        "id": row.id,
        "status": "running" if running else row.status,
        "song": row.document and msgspec.Raw(row.document),
        "error": row.error,
        "parent": row.parent_id,
        "created_at": row.created_at,
    }
    headers = {"Location": f"/v1/songs/{song_id}"}
    status = pending if waiting else done
    return Response(msgspec.json.encode(resource), status, headers, "application/json")


@dataclass
class _Ordering:
    db: Db
    waiter: Waiting
    patience: Patience
    idempotency_key: Annotated[
        str | None,
        Header(max_length=200, description="Send a fresh UUID; a retry with it makes no new song."),
    ] = None

    async def order(
        self, request: Request, song: Song | None = None, parent: str | None = None
    ) -> Response:
        song_id = await self.place(request, song, parent)
        return await run_in_threadpool(song_response, self.db, song_id, 200, 202)

    async def place(self, request: Request, song: Song | None, parent: str | None) -> str:
        """Store the request, and wait for its result as long as the client prefers."""
        song_id = await run_in_threadpool(self._store, Order(request, song), parent)
        await self.waiter.finished(song_id, self.patience)
        return song_id

    def _store(self, order: Order, parent: str | None) -> str:
        key = self.idempotency_key or None
        fingerprint = key and _fingerprint(order)
        priority = INTERACTIVE if self.patience else BULK
        with self.db.write() as connection:
            song_id = place_order(
                connection,
                order,
                priority,
                parent_id=parent,
                idempotency_key=key,
                fingerprint=fingerprint,
            )
            if song_id:
                return song_id
            first = song_with_key(connection, key or "")
        if first.fingerprint != fingerprint:
            raise InputError(
                "Idempotency-Key", "it was used for a different request; send a new key with each"
            )
        return str(first.id)


def _fingerprint(order: Order) -> str:
    asked = order.request.task + order.request.model_dump_json(exclude_unset=True)
    given = song_to_json(order.song) if order.song else b""
    return hashlib.sha256(asked.encode() + given).hexdigest()


Ordering = Annotated[_Ordering, Depends()]
