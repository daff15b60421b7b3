"""Asking for songs, and fetching them."""

from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Response
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from topline.api.context import Db, Patience, Waiting
from topline.api.downloads import download
from topline.api.rendered import rendered
from topline.api.song_resource import Ordering, SongResource, finished_song, song_response
from topline.export import FORMATS, export
from topline.export.audio import check_length
from topline.music.request import Compose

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
        content = await rendered(db, waiter, f"{song_id}.{ending}")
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
