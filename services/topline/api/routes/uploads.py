"""A visitor's own file, as a stored song."""

import json
from base64 import b64encode
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from topline.api.context import Db, Patience, Waiting
from topline.api.song_resource import SongResource, song_response
from topline.intake.limits import MAX_FILE_BYTES
from topline.jobs.rows import enqueue
from topline.store.database import Database
from topline.store.songs import add_song

router = APIRouter(prefix="/v1/songs", tags=["songs"])
BODY_LIMITS = {"/v1/songs/upload": MAX_FILE_BYTES}
_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


@router.post(
    "/upload",
    status_code=202,
    response_model=SongResource,
    openapi_extra={"requestBody": {"required": True, "content": _FILE}},
)
async def upload(
    db: Db,
    waiter: Waiting,
    patience: Patience,
    request: Request,
    name: Annotated[str, Query(max_length=255, description="Titles a song without one.")] = "",
) -> Response:
    """Read the body, a MIDI, MusicXML or JSON file. Answers as `POST /v1/songs`."""
    song_id = await run_in_threadpool(_store, db, name, await request.body())
    await waiter.finished(song_id, patience)
    return await run_in_threadpool(song_response, db, song_id, 200, 202)


def _store(db: Database, name: str, content: bytes) -> str:
    payload = json.dumps({"name": name, "content": b64encode(content).decode()})
    with db.write() as connection:
        song_id = str(add_song(connection))
        enqueue(connection, "upload", song_id, payload)
    return song_id
