"""Asking for songs, and fetching them."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Response
from pydantic import Field
from sqlalchemy import Row
from starlette.concurrency import run_in_threadpool

from topline.api.context import LONGEST_WAIT, Db, Patience, Waiting
from topline.api.downloads import download
from topline.api.song_resource import Ordering, SongResource, finished_song, song_response
from topline.export import FORMATS, export
from topline.export.audio import check_length
from topline.jobs.rows import enqueue
from topline.music.request import Compose
from topline.store.database import Database
from topline.store.renders import find_render, reserve_render

router = APIRouter(prefix="/v1/songs", tags=["songs"])
_EXAMPLES = [{"seed": 7, "key": "A minor", "form": "verse:8 chorus:8", "range": "alto"}]


@router.post("", status_code=202, response_model=SongResource)
async def compose(
    ordering: Ordering, request: Annotated[Compose | None, Body(examples=_EXAMPLES)] = None
) -> Response:
    """Write a new song. Answers 202 at once or, with `Prefer: wait=N`, 200 when it is finished."""
    return await ordering.order(request or Compose())


@router.get("/{song_id}.{ending}", response_class=Response)
async def song_file(
    db: Db,
    waiter: Waiting,
    song_id: str,
    ending: Annotated[str, Field(json_schema_extra={"enum": list(FORMATS)})],
) -> Response:
    """The song as a file. Audio is made when first asked for, which takes a few seconds."""
    if ending not in FORMATS:
        raise HTTPException(404, f"there is no such format; choose from {', '.join(FORMATS)}")
    song = await run_in_threadpool(finished_song, db, song_id)
    if FORMATS[ending].is_audio:
        check_length(song.seconds)
        content = await _audio(db, waiter, f"{song_id}.{ending}")
    else:
        content = await run_in_threadpool(export, song, ending)
    return download(content, FORMATS[ending].media_type, song.title, ending)


@router.get("/{song_id}", response_model=SongResource)
async def song(db: Db, waiter: Waiting, patience: Patience, song_id: str) -> Response:
    """A song's state and, once it is done, its document. Honours `Prefer: wait=N`."""
    response = await run_in_threadpool(song_response, db, song_id, 200, 202 if patience else 200)
    if response.status_code == 200:
        return response
    await waiter.finished(song_id, patience)
    return await run_in_threadpool(song_response, db, song_id)


async def _audio(db: Database, waiter: Waiting, name: str) -> bytes:
    render = await run_in_threadpool(_cached, db, name)
    if not (render and render.content):
        await run_in_threadpool(_ask_for, db, name)
        await waiter.finished(name, LONGEST_WAIT)
        render = await run_in_threadpool(_cached, db, name)
    if render and render.error:
        raise HTTPException(409, f"the audio could not be made: {render.error}")
    if not (render and render.content):
        raise HTTPException(503, "the audio is still being made; ask again", {"Retry-After": "5"})
    return bytes(render.content)


def _cached(db: Database, name: str) -> Row[Any] | None:
    with db.read() as connection:
        return find_render(connection, name)


def _ask_for(db: Database, name: str) -> None:
    with db.write() as connection:
        if reserve_render(connection, name):
            enqueue(connection, "render", name)
