"""Work on a song that exists. Each result is a new song; the old one never changes."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Body, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from sqlalchemy import Connection
from starlette.concurrency import run_in_threadpool

from topline.api.admission import Creating, Ticket
from topline.api.context import Db, Patience, Waiting, needs
from topline.api.ordering import answer_with, new_song, order, place
from topline.api.schemas import SONG, SongDocument
from topline.api.song_resource import SongResource, finished_song, song_row
from topline.music.draft import check_source, needs_band
from topline.music.request import Arrange, Continue, Harmonize, Options, Request, Rewrite, Score
from topline.music.song import Song, song_from_dict, song_to_json
from topline.store.database import Database
from topline.store.songs import Status, add_finished_song

router = APIRouter(prefix="/v1", tags=["songs"])
_OWNERS = [needs("songs")]


def _example(**options: object) -> Any:
    return Body(examples=[{"song": SONG, **options}])


class _Source(Options):
    song: str | SongDocument = Field(exclude=True, description="A song's id, or a document.")


class RewriteBody(Rewrite, _Source): ...


class ContinueBody(Continue, _Source): ...


class HarmonizeBody(Harmonize, _Source): ...


class ArrangeBody(Arrange, _Source): ...


class ScoreBody(Score, _Source): ...


class EditBody(Options):
    song: SongDocument
    parent: str | None = Field(None, description="The id of the song that was edited.")


class ScoreResource(BaseModel):
    id: str
    status: Status
    error: str | None
    model: str | None = None
    notes: int | None = None
    nats: float | None = None


@router.post("/songs/rewrite", status_code=202, response_model=SongResource, dependencies=_OWNERS)
async def rewrite(
    creating: Creating, body: Annotated[RewriteBody, _example(bars="2", seed=7)]
) -> Response:
    """A new melody over the same chords and form, in all bars or some."""
    return await order(creating, body, *await _source(creating.db, body, body.song))


@router.post("/songs/continue", status_code=202, response_model=SongResource, dependencies=_OWNERS)
async def continue_(
    creating: Creating, body: Annotated[ContinueBody, _example(form="chorus:4")]
) -> Response:
    """A whole song that starts with the given one."""
    return await order(creating, body, *await _source(creating.db, body, body.song))


@router.post("/songs/harmonize", status_code=202, response_model=SongResource, dependencies=_OWNERS)
async def harmonize(creating: Creating, body: Annotated[HarmonizeBody, _example()]) -> Response:
    """The same melody with new chords."""
    return await order(creating, body, *await _source(creating.db, body, body.song))


@router.post("/songs/arrange", status_code=202, response_model=SongResource, dependencies=_OWNERS)
async def arrange(creating: Creating, body: Annotated[ArrangeBody, _example(seed=7)]) -> Response:
    """The same song in the `learned` style, with bass, keys and a counter-melody written for it."""
    return await order(creating, body, *await _source(creating.db, body, body.song))


@router.post("/songs/edit", status_code=201, response_model=SongResource, dependencies=_OWNERS)
async def edit(creating: Creating, body: Annotated[EditBody, _example()]) -> Response:
    """Store a document, so that it has a link and can be fetched in every format.

    A `learned` band that the edit has outdated is mended first, and the answer is then that of
    `/v1/songs/arrange`.
    """
    song = await run_in_threadpool(song_from_dict, body.song)
    if await run_in_threadpool(needs_band, song):
        if body.parent:
            await run_in_threadpool(finished_song, creating.db, body.parent)
        return await order(creating, Arrange(), song, body.parent or None)

    def store(connection: Connection, ticket: Ticket) -> None:
        parent = song_row(connection, body.parent).id if body.parent else None
        add_finished_song(connection, ticket.id, song, owner=ticket.owner, parent_id=parent)

    asked = f"edit {body.parent!r}".encode() + song_to_json(song)
    return await answer_with(creating, await new_song(creating, asked, store, None), done=201)


@router.post("/scores", status_code=202, response_model=ScoreResource, dependencies=_OWNERS)
async def score(
    creating: Creating, body: Annotated[ScoreBody, _example(model="topline")]
) -> Response:
    """How surprising a model finds the sung notes, in nats."""
    score_id = await place(creating, body, *await _source(creating.db, body, body.song))
    result = await run_in_threadpool(_score, creating.db, score_id)
    headers = {"Location": f"/v1/scores/{result.id}"}
    return JSONResponse(result.model_dump(), 202 if result.status == "queued" else 200, headers)


@router.get("/scores/{score_id}")
async def find_score(db: Db, waiter: Waiting, patience: Patience, score_id: str) -> ScoreResource:
    result = await run_in_threadpool(_score, db, score_id)
    if result.status == "queued" and await waiter.finished(score_id, patience):
        return await run_in_threadpool(_score, db, score_id)
    return result


async def _source(
    db: Database, request: Request, given: str | dict[str, Any]
) -> tuple[Song, str | None]:
    """The song to work on, and its id if it has one."""
    if isinstance(given, str):
        song, parent = await run_in_threadpool(finished_song, db, given), given
    else:
        song, parent = await run_in_threadpool(song_from_dict, given), None
    check_source(song, request)
    return song, parent


def _score(db: Database, score_id: str) -> ScoreResource:
    """A score is kept in the origin of a copy of its song."""
    with db.read() as connection:
        row = song_row(connection, score_id)
    scored = row.document and row.request and json.loads(row.request)["task"] == "score"
    found = json.loads(row.document)["origin"]["score"] if scored else {}
    return ScoreResource(id=row.id, status=row.status, error=row.error, **found)
