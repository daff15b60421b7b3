"""Finding a melody by choosing among four."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Response
from pydantic import Field
from sqlalchemy import Row
from starlette.concurrency import run_in_threadpool

from topline.api.context import Db, Patience, Waiting
from topline.api.search_resource import (
    RoundResource,
    candidate_named,
    json_response,
    ready_candidates,
    round_numbered,
    round_resource,
    search_named,
)
from topline.music.request import Options
from topline.music.search import MAX_ROUNDS, Choice, Search
from topline.store import searches
from topline.store.database import Database
from topline.store.search_spaces import space_version

router = APIRouter(prefix="/v1/searches", tags=["searches"])
BODY_LIMITS = {"/v1/searches": 512 << 10}
USUAL_WAIT = 30  # seconds; a round takes a twentieth of one, but a worker may still be starting
_EXAMPLES = [{"seed": 7, "key": "A minor", "chords": "Am F", "range": "alto"}]


class Back(Options):
    round: int = Field(ge=1, le=MAX_ROUNDS, description="The round to show again.")


@dataclass
class _Rounds:
    db: Db
    waiter: Waiting
    patience: Patience

    async def current(self, search_id: str, coming: int | None = None) -> Response:
        """The last round, once round `coming` is made or patience runs out."""
        if coming:
            subject = searches.job_subject(search_id, coming)
            await self.waiter.finished(subject, self.patience or USUAL_WAIT)
        resource = await run_in_threadpool(round_resource, self.db, search_id)
        if resource["status"] == "queued" and not coming:
            return await self.current(search_id, resource["round"])
        status = 202 if resource["status"] == "queued" else 200
        return json_response(resource, status, Location=f"/v1/searches/{search_id}")


Rounds = Annotated[_Rounds, Depends()]


@router.post("", response_model=RoundResource)
async def start_search(
    db: Db, rounds: Rounds, request: Annotated[Search | None, Body(examples=_EXAMPLES)] = None
) -> Response:
    """Start a search. Answers with its first round: four random melodies."""
    search_id = await run_in_threadpool(_start, db, request or Search())
    return await rounds.current(search_id, 1)


@router.get("/{search_id}", response_model=RoundResource)
async def current_round(rounds: Rounds, search_id: str) -> Response:
    """The round that awaits a choice."""
    return await rounds.current(search_id)


@router.post("/{search_id}/choices", response_model=RoundResource)
async def choose(db: Db, rounds: Rounds, search_id: str, choice: Choice) -> Response:
    """Choose a candidate, and get the next round.

    Sending the last choice again gives the same round. Any other choice for a past round gets 409.
    """
    await run_in_threadpool(_choose, db, search_id, choice)
    return await rounds.current(search_id, choice.round + 1)


@router.post("/{search_id}/back", response_model=RoundResource)
async def go_back(db: Db, rounds: Rounds, search_id: str, back: Back) -> Response:
    """Show an earlier round again, under a new number. The choices made since no longer count."""
    await run_in_threadpool(_go_back, db, search_id, back.round)
    return await rounds.current(search_id)


@router.delete("/{search_id}", status_code=204)
def delete_search(db: Db, search_id: str) -> None:
    """Delete a search and its history. Songs grown from it stay."""
    with db.write() as connection:
        search_named(connection, search_id, lock=True)
        searches.delete_search(connection, search_id)


def _start(db: Database, request: Search) -> str:
    with db.write() as connection:
        space_version(connection, request.space)
        return searches.add_search(connection, request)


def _choose(db: Database, search_id: str, choice: Choice) -> None:
    with db.write() as connection:
        search_named(connection, search_id, lock=True)
        last = round_numbered(connection, search_id)
        if choice.round == last.number:
            shown = candidate_named(last, choice.candidate)
            _check_room(last)
            searches.add_choice(connection, last, searches.choice_columns(shown, choice))
        elif not _led_to(last, round_numbered(connection, search_id, choice.round), choice):
            raise HTTPException(
                409,
                f"round {choice.round} is over and the search is at round {last.number}; fetch it "
                "again, or go back to choose afresh",
            )
        elif last.error:
            searches.retry_round(connection, search_id, last.number)


def _led_to(last: Row[Any], row: Row[Any], choice: Choice) -> bool:
    """Whether `choice`, made in `row`, is the very one that asked for the last round."""
    if last.repeats or last.parent != row.number or row.candidate != choice.candidate:
        return False
    columns = searches.choice_columns(candidate_named(row, choice.candidate), choice)
    return all(getattr(row, name) == value for name, value in columns.items())


def _go_back(db: Database, search_id: str, number: int) -> None:
    with db.write() as connection:
        search_named(connection, search_id, lock=True)
        last = round_numbered(connection, search_id)
        if number not in (last.number, last.repeats):
            earlier = round_numbered(connection, search_id, number)
            ready_candidates(earlier)
            _check_room(last)
            searches.repeat_round(connection, earlier, last.number + 1)


def _check_room(last: Row[Any]) -> None:
    if last.number >= MAX_ROUNDS:
        raise HTTPException(
            409,
            f"a search has at most {MAX_ROUNDS} rounds; make a song, or start a new search with "
            "your favourite in `likes`",
        )
