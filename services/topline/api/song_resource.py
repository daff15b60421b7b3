"""A stored song as clients see it."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import msgspec
from fastapi import HTTPException, Response
from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row

from topline.api.replies import json_reply
from topline.api.schemas import SongDocument
from topline.jobs.rows import unfinished
from topline.music.song import Song, stored_song
from topline.store.database import Database
from topline.store.schema import ID_PATTERN
from topline.store.songs import Status, find_song


class SongResource(BaseModel):
    id: str
    status: Status
    song: SongDocument | None = Field(description="The song document, once it is done.")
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
    if row.status == "queued":
        raise HTTPException(409, "this song is not finished yet", {"Retry-After": "1"})
    if row.status != "done":
        cause = f"failed: {row.error}" if row.status == "failed" else "was cancelled"
        raise HTTPException(409, f"this song {cause}")
    return stored_song(row.document)


def song_resources(connection: Connection, rows: Sequence[Row[Any]]) -> list[dict[str, Any]]:
    waiting = [row.id for row in rows if row.status == "queued"]
    held = unfinished(connection, waiting) if waiting else {}
    return [
        {
            "id": row.id,
            "status": "running" if held.get(row.id) else row.status,
            "song": row.document and msgspec.Raw(row.document),
            "error": row.error,
            "parent": row.parent_id,
            "created_at": row.created_at,
        }
        for row in rows
    ]


def song_resource(db: Database, song_id: str) -> dict[str, Any]:
    with db.read() as connection:
        return song_resources(connection, [song_row(connection, song_id)])[0]


def has_ended(resource: dict[str, Any]) -> bool:
    """Whether a song or a batch will change no more."""
    return resource["status"] not in ("queued", "running")


def song_reply(resource: dict[str, Any], done: int = 200) -> Response:
    """The answer to a request that made this song."""
    status = done if has_ended(resource) else 202
    return json_reply(resource, status, Location=f"/v1/songs/{resource['id']}")
