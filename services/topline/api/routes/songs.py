"""Asking for songs, following them, fetching them, and being rid of them."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from topline.api.admission import Admitting, Creating
from topline.api.context import Calling, Db, Patience, Waiting, needs
from topline.api.downloads import download
from topline.api.events import LONGEST_STREAM, progress
from topline.api.ordering import order
from topline.api.paging import Page, Paging
from topline.api.rendered import rendered
from topline.api.replies import already_has, json_reply, lasting
from topline.api.schemas import UNCHANGED, as_file
from topline.api.song_resource import (
    SongResource,
    finished_song,
    has_ended,
    song_resource,
    song_resources,
    song_row,
)
from topline.export import FORMATS, export
from topline.export.audio import check_length
from topline.jobs.orders import cancel_orders
from topline.music.request import Compose
from topline.store.songs import delete_song, songs

router = APIRouter(prefix="/v1/songs", tags=["songs"])
_OWNERS = [needs("songs")]
_FILES = as_file(*(form.media_type for form in FORMATS.values()))
_EXAMPLES = [{"seed": 7, "key": "A minor", "form": "verse:8 chorus:8", "range": "alto"}]


def _found(db: Db, song_id: str) -> dict[str, Any]:
    return song_resource(db, song_id)


Found = Annotated[dict[str, Any], Depends(_found)]


@router.post("", status_code=202, response_model=SongResource, dependencies=_OWNERS)
async def compose(
    creating: Creating, request: Annotated[Compose | None, Body(examples=_EXAMPLES)] = None
) -> Response:
    """Write a new song. Answers 202 at once or, with `Prefer: wait=N`, 200 when it is finished."""
    return await order(creating, request or Compose())


@router.get("", response_model=Page[SongResource], dependencies=_OWNERS)
def list_songs(paging: Paging) -> Response:
    """Your songs, newest first."""
    return paging.own(songs, song_resources)


@router.get("/{song_id}.{ending}", response_class=Response, responses=_FILES | UNCHANGED)
async def song_file(
    admitting: Admitting,
    waiter: Waiting,
    song_id: str,
    ending: Annotated[str, Field(json_schema_extra={"enum": list(FORMATS)})],
) -> Response:
    """The song as a file. Audio is made when first asked for, which takes a few seconds."""
    if ending not in FORMATS:
        raise HTTPException(404, f"there is no such format; choose from {', '.join(FORMATS)}")
    name = f"{song_id}.{ending}"
    song = await run_in_threadpool(finished_song, admitting.db, song_id)
    if unchanged := already_has(admitting.request, name):
        return unchanged
    if FORMATS[ending].is_audio:
        check_length(song.seconds)
        content = await rendered(admitting, waiter, name, song_id=song_id)
    else:
        content = await run_in_threadpool(export, song, ending)
    response = download(content, FORMATS[ending].media_type, song.title, ending)
    response.headers.update(lasting(name))
    return response


@router.get("/{song_id}", response_model=SongResource, responses=UNCHANGED)
async def song(
    request: Request, db: Db, waiter: Waiting, patience: Patience, found: Found
) -> Response:
    """A song's state and, once it is done, its document. Honours `Prefer: wait=N`."""
    song_id = found["id"]
    if patience and not has_ended(found):
        await waiter.finished(song_id, patience)
        found = await run_in_threadpool(song_resource, db, song_id)
    if found["status"] != "done":
        return json_reply(found)
    return already_has(request, song_id) or json_reply(found, 200, **lasting(song_id))


@router.get("/{song_id}/events", response_class=EventSourceResponse)
async def song_events(db: Db, waiter: Waiting, found: Found) -> AsyncIterator[ServerSentEvent]:
    """A `progress` event whenever its status changes, and `end` with the result."""

    async def change(seen: dict[str, Any]) -> bool:
        return await waiter.changed(seen["id"], seen["status"] == "running", LONGEST_STREAM)

    async for event in progress(found, partial(song_resource, db, found["id"]), change):
        yield event


@router.post("/{song_id}/cancel", response_model=SongResource, dependencies=_OWNERS)
def cancel(db: Db, caller: Calling, song_id: str) -> Response:
    """Cancel a song of yours that is queued or running."""
    _cancel(db, caller, song_id)
    resource = song_resource(db, song_id)
    if resource["status"] != "cancelled":
        raise HTTPException(409, f"it is too late to cancel: this song is {resource['status']}")
    return json_reply(resource)


@router.delete("/{song_id}", status_code=204, dependencies=_OWNERS)
def delete(db: Db, caller: Calling, song_id: str) -> None:
    """Delete a song of yours, with its audio. Versions made from it stay."""
    caller.needs_a_name()
    _cancel(db, caller, song_id)
    with db.write() as connection:
        delete_song(connection, song_id)


def _cancel(db: Db, caller: Calling, song_id: str) -> None:
    with db.read() as connection:
        caller.needs_to_own(song_row(connection, song_id).owner, "song")
    cancel_orders(db, [song_id])
