"""A search's current round as clients see it."""

from typing import Any, Literal

import msgspec
from fastapi import HTTPException
from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row

from topline.api.context import Calling, Db
from topline.errors import InputError, quoted
from topline.music.request import HookNote
from topline.music.search import MAX_ROUNDS, Candidate, Search
from topline.store.database import Database
from topline.store.searches import candidates_of, find_round, find_search, search_row

_MISSING = "there is no search with this id"


class CandidateResource(BaseModel):
    id: str
    melody: list[HookNote]
    point: list[float] = Field(description="Where it lies in the search space.")
    favourite: bool = Field(description="It is the last round's choice, with any edit.")


class RoundResource(BaseModel):
    id: str = Field(description="Of the search.")
    round: int
    status: Literal["queued", "done", "failed"]
    candidates: list[CandidateResource] = Field(description="Four, once the round is done.")
    variety: dict[str, float] | None = Field(
        description="For each `exploration`, how varied the next round would be; 1 is as varied "
        "as random melodies."
    )
    repeats: int | None = Field(description="The round to which the user went back.")
    rounds_left: int
    error: str | None
    seed: int
    key: str
    range: str
    chords: list[dict[str, Any]] = Field(description="Under the two bars.")
    dimensions: int


def own_search(db: Db, caller: Calling, search_id: str) -> str | None:
    """Refuses all but the owner, whom it returns. A study's search has none: its id is the key."""
    with db.read() as connection:
        row = search_row(connection, search_id)
    if not row:
        raise HTTPException(404, _MISSING)
    if row.owner:
        caller.needs("searches")
        caller.needs_to_own(row.owner, "search")
    owner: str | None = row.owner
    return owner


def search_named(connection: Connection, search_id: str, lock: bool = False) -> Search:
    if search := find_search(connection, search_id, lock):
        return search
    raise HTTPException(404, _MISSING)


def round_numbered(connection: Connection, search_id: str, number: int | None = None) -> Row[Any]:
    if row := find_round(connection, search_id, number):
        return row
    raise HTTPException(409, f"the search has not come to round {number}; fetch it again")


def ready_candidates(row: Row[Any]) -> list[Candidate]:
    if row.error:
        raise HTTPException(409, f"round {row.number} failed; send the choice before it again")
    if not row.candidates:
        raise HTTPException(409, f"round {row.number} is not ready yet", {"Retry-After": "1"})
    return candidates_of(row)


def candidate_named(row: Row[Any], candidate_id: str) -> Candidate:
    shown = {candidate.id: candidate for candidate in ready_candidates(row)}
    if candidate_id not in shown:
        raise InputError(
            "candidate",
            f"{quoted(candidate_id)} is not in round {row.number}; choose from {', '.join(shown)}",
        )
    return shown[candidate_id]


def round_resource(db: Database, search_id: str) -> dict[str, Any]:
    with db.read() as connection:
        search = search_named(connection, search_id)
        row = round_numbered(connection, search_id)
    return {
        "id": search_id,
        "round": row.number,
        "status": "done" if row.candidates else "failed" if row.error else "queued",
        "candidates": msgspec.Raw(row.candidates or "[]"),
        "variety": msgspec.Raw(row.variety or "null"),
        "repeats": row.repeats,
        "rounds_left": MAX_ROUNDS - row.number,
        "error": row.error,
        "seed": search.seed,
        "key": search.key,
        "range": search.range,
        "chords": search.harmony(),
        "dimensions": search.dimensions,
    }
