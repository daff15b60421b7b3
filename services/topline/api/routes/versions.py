"""Work on a song that exists. Each result is a new song; the old one never changes."""

import json
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from topline.api.context import Db, Patience, Waiting
from topline.api.song_resource import Ordering, SongResource, finished_song, song_response, song_row
from topline.music.draft import check_source
from topline.music.request import Continue, Harmonize, Options, Request, Rewrite, Score
from topline.music.song import Song, song_from_dict
from topline.store.database import Database
from topline.store.songs import Status, add_song

router = APIRouter(prefix="/v1", tags=["songs"])


class _Source(Options):
    song: str | dict[str, Any] = Field(exclude=True, description="A song's id, or a document.")


class RewriteBody(Rewrite, _Source): ...


class ContinueBody(Continue, _Source): ...


class HarmonizeBody(Harmonize, _Source): ...


class ScoreBody(Score, _Source): ...


class EditBody(Options):
    song: dict[str, Any]
    parent: str | None = Field(None, description="The id of the song that was edited.")


class ScoreResource(BaseModel):
    id: str
    status: Status
    error: str | None
    model: str | None = None
    notes: int | None = None
    nats: float | None = None


@router.post("/songs/rewrite", status_code=202, response_model=SongResource)
async def rewrite(ordering: Ordering, body: RewriteBody) -> Response:
    """A new melody over the same chords and form, in all bars or some."""
    return await ordering.order(
        body, *await run_in_threadpool(_source, ordering.db, body, body.song)
    )


@router.post("/songs/continue", status_code=202, response_model=SongResource)
async def continue_(ordering: Ordering, body: ContinueBody) -> Response:
    """A whole song that starts with the given one."""
    return await ordering.order(
        body, *await run_in_threadpool(_source, ordering.db, body, body.song)
    )


@router.post("/songs/harmonize", status_code=202, response_model=SongResource)
async def harmonize(ordering: Ordering, body: HarmonizeBody) -> Response:
    """The same melody with new chords."""
    return await ordering.order(
        body, *await run_in_threadpool(_source, ordering.db, body, body.song)
    )


@router.post("/songs/edit", status_code=201, response_model=SongResource)
def edit(db: Db, body: EditBody) -> Response:
    """Store a document as it is, so that it has a link and can be fetched in every format."""
    song = song_from_dict(body.song)
    with db.write() as connection:
        parent = song_row(connection, body.parent).id if body.parent else None
        song_id = add_song(connection, song, parent_id=parent)
    return song_response(db, song_id or "", done=201)


@router.post("/scores", status_code=202, response_model=ScoreResource)
async def score(ordering: Ordering, body: ScoreBody) -> Response:
    """How surprising a model finds the sung notes, in nats."""
    source = await run_in_threadpool(_source, ordering.db, body, body.song)
    result = await run_in_threadpool(_score, ordering.db, await ordering.place(body, *source))
    headers = {"Location": f"/v1/scores/{result.id}"}
    return JSONResponse(result.model_dump(), 202 if result.status == "queued" else 200, headers)


@router.get("/scores/{score_id}")
async def find_score(db: Db, waiter: Waiting, patience: Patience, score_id: str) -> ScoreResource:
    result = await run_in_threadpool(_score, db, score_id)
    if result.status == "queued" and await waiter.finished(score_id, patience):
        return await run_in_threadpool(_score, db, score_id)
    return result


def _source(db: Database, request: Request, given: str | dict[str, Any]) -> tuple[Song, str | None]:
    song = finished_song(db, given) if isinstance(given, str) else song_from_dict(given)
    check_source(song, request)
    return song, given if isinstance(given, str) else None


def _score(db: Database, score_id: str) -> ScoreResource:
    """A score is kept in the origin of a copy of its song."""
    with db.read() as connection:
        row = song_row(connection, score_id)
    scored = row.document and row.request and json.loads(row.request)["task"] == "score"
    found = json.loads(row.document)["origin"]["score"] if scored else {}
    return ScoreResource(id=row.id, status=row.status, error=row.error, **found)
