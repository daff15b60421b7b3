"""A visitor's own file, as a stored song."""

import json
from base64 import b64encode
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from sqlalchemy import Connection

from topline.api.admission import Creating, Ticket
from topline.api.context import needs
from topline.api.crowd import UPLOADS
from topline.api.ordering import answer_with, new_song
from topline.api.schemas import SONG
from topline.api.song_resource import SongResource
from topline.intake.limits import MAX_FILE_BYTES
from topline.jobs.rows import enqueue
from topline.store.songs import add_songs

router = APIRouter(prefix="/v1/songs", tags=["songs"], dependencies=[needs("songs")])
BODY_LIMITS = {"/v1/songs/upload": MAX_FILE_BYTES}
_FILE = {
    "application/octet-stream": {
        "schema": {"type": "string", "format": "binary"},
        "example": json.dumps(SONG),
    }
}


@router.post(
    "/upload",
    status_code=202,
    response_model=SongResource,
    openapi_extra={"requestBody": {"required": True, "content": _FILE}},
)
async def upload(
    creating: Creating,
    request: Request,
    name: Annotated[str, Query(max_length=255, description="Titles a song without one.")] = "",
) -> Response:
    """Read the body, a MIDI, MusicXML or JSON file. Answers as `POST /v1/songs`."""
    content = await request.body()

    def store(connection: Connection, ticket: Ticket) -> None:
        payload = json.dumps({"name": name, "content": b64encode(content).decode()})
        add_songs(connection, [{"id": ticket.id}], owner=ticket.owner)
        enqueue(connection, "upload", ticket.id, payload, ticket.priority, ticket.client)

    asked = f"upload {name!r}".encode() + content
    return await answer_with(creating, await new_song(creating, asked, store, UPLOADS))
