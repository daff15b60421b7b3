"""What comes of a search: its history, and songs grown from its melodies."""

from datetime import datetime
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Body, Depends, HTTPException, Response
from pydantic import BaseModel, Field
from sqlalchemy import Row
from starlette.concurrency import run_in_threadpool

from topline.api.admission import Creating
from topline.api.context import Db, needs
from topline.api.downloads import download
from topline.api.ordering import answer_with, place
from topline.api.replies import PRIVATE, json_reply
from topline.api.schemas import as_file
from topline.api.search_resource import (
    candidate_named,
    own_search,
    ready_candidates,
    round_numbered,
    search_named,
)
from topline.api.song_resource import SongResource
from topline.errors import InputError
from topline.music.progression import parse_progressions
from topline.music.request import (
    Compose,
    Hook,
    HookNote,
    Planning,
    Tempo,
    Title,
    hook_notes,
    parse_options,
)
from topline.music.search import MAX_ROUNDS, Candidate, Search
from topline.music.song import Note
from topline.store.database import Database
from topline.store.search_history import HISTORY_FORMATS, history
from topline.store.searches import add_grown_song, songs_grown_from

router = APIRouter(
    prefix="/v1/searches/{search_id}", tags=["searches"], dependencies=[Depends(own_search)]
)
_EXAMPLES = [{"round": 1, "candidate": "1c", "form": "verse:4 chorus:4"}]


class Growing(Planning):
    round: int | None = Field(None, ge=1, le=MAX_ROUNDS, description="The current one if unset.")
    candidate: Title | None = Field(None, description="That round's favourite if unset.")
    edit: Hook | None = Field(None, description="The candidate's notes as the user changed them.")
    tempo: Tempo | None = None


class GrownSong(BaseModel):
    id: str
    round: int
    candidate: str
    hook: list[HookNote]
    created_at: datetime


class History(BaseModel):
    id: str
    request: Search
    rounds: list[dict[str, Any]] = Field(description="As in the lines of history.jsonl.")
    songs: list[GrownSong]


@router.get("/history", response_model=History)
def search_history(db: Db, search_id: str) -> Response:
    """Every round, slider value, choice, edit and time, and the songs grown from the search."""
    with db.read() as connection:
        search = search_named(connection, search_id)
        rounds = history(connection, search_id)
        songs = [_grown(row) for row in songs_grown_from(connection, search_id)]
    request = msgspec.Raw(search.model_dump_json())
    return json_reply({"id": search_id, "request": request, "rounds": rounds, "songs": songs})


@router.get(
    "/history.{ending}",
    response_class=Response,
    responses=as_file(*(media_type for _, media_type in HISTORY_FORMATS.values())),
)
def history_file(db: Db, search_id: str, ending: str) -> Response:
    """The history as `jsonl`, a line for each round, or `csv`, a row for each candidate."""
    if ending not in HISTORY_FORMATS:
        raise HTTPException(404, f"there is no such format; choose {' or '.join(HISTORY_FORMATS)}")
    write, media_type = HISTORY_FORMATS[ending]
    with db.read() as connection:
        search_named(connection, search_id)
        records = history(connection, search_id)
    response = download(write(records), media_type, "search", ending)
    response.headers.update(PRIVATE)
    return response


@router.post("/song", status_code=202, response_model=SongResource, dependencies=[needs("songs")])
async def grow_song(
    db: Db,
    creating: Creating,
    search_id: str,
    request: Annotated[Growing | None, Body(examples=_EXAMPLES)] = None,
) -> Response:
    """A whole song whose chorus opens with exactly these two bars. Answers as `POST /v1/songs`."""
    request = request or parse_options(Growing, {})
    search, row, candidate = await run_in_threadpool(_picked, db, search_id, request)
    hook = hook_notes(request.edit) if request.edit else candidate.melody
    song_id = await place(creating, _order(search, request, hook))
    await run_in_threadpool(_record, db, row, song_id, candidate.id, hook)
    return await answer_with(creating, song_id)


def _picked(db: Database, search_id: str, request: Growing) -> tuple[Search, Row[Any], Candidate]:
    with db.read() as connection:
        search = search_named(connection, search_id)
        row = round_numbered(connection, search_id, request.round)
    if request.candidate is not None:
        return search, row, candidate_named(row, request.candidate)
    first = ready_candidates(row)[0]
    if not first.favourite:
        raise InputError("candidate", "nothing has been chosen yet; name one of the four")
    return search, row, first


def _order(search: Search, request: Growing, hook: list[Note]) -> Compose:
    options = request.model_dump(exclude_unset=True, exclude={"round", "candidate", "edit"})
    options |= {"key": search.key, "hook": msgspec.to_builtins(hook)}
    if search.chords and not request.chords:
        named_parts = any(parse_progressions(search.chords))
        options["chords"] = search.chords if named_parts else f"chorus: {search.chords}"
    return parse_options(Compose, {"range": search.range} | options)


def _record(db: Database, row: Row[Any], song_id: str, candidate: str, hook: list[Note]) -> None:
    with db.write() as connection:
        search_named(connection, row.search_id, lock=True)
        add_grown_song(connection, row, song_id, candidate, hook)


def _grown(row: Row[Any]) -> dict[str, Any]:
    return {
        "id": row.song_id,
        "round": row.round,
        "candidate": row.candidate,
        "hook": msgspec.Raw(row.hook),
        "created_at": row.created_at.isoformat(),
    }
