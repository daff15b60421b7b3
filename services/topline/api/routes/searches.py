"""Finding a melody by choosing among four."""

from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Response
from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row
from starlette.concurrency import run_in_threadpool

from topline.api.admission import Admitting, Creating, Ticket
from topline.api.context import Calling, Db, Patience, Waiting, needs
from topline.api.crowd import ROUNDS
from topline.api.paging import Page, Paging
from topline.api.replies import json_reply
from topline.api.schemas import Responses
from topline.api.search_resource import (
    RoundResource,
    candidate_named,
    own_search,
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
_SLOW: Responses = {202: {"model": RoundResource, "description": "The round is still queued."}}
_CHOICES = [{"round": 1, "candidate": "1c", "exploration": 2}]
_EXAMPLES = [{"seed": 7, "key": "A minor", "chords": "Am F", "range": "alto"}]


class Back(Options):
    round: int = Field(ge=1, le=MAX_ROUNDS, description="The round to show again.")


class ListedSearch(BaseModel):
    id: str
    created_at: datetime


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
        return json_reply(resource, status, Location=f"/v1/searches/{search_id}")


Rounds = Annotated[_Rounds, Depends()]
Owner = Annotated[str | None, Depends(own_search)]


@router.post("", response_model=RoundResource, responses=_SLOW, dependencies=[needs("searches")])
async def start_search(
    creating: Creating,
    rounds: Rounds,
    request: Annotated[Search | None, Body(examples=_EXAMPLES)] = None,
) -> Response:
    """Start a search. Answers with its first round: four random melodies."""
    search = request or Search()

    def store(connection: Connection, ticket: Ticket) -> None:
        space_version(connection, search.space)
        searches.add_search(connection, search, ticket.id, ticket.owner, ticket.client)

    asked = b"search" + search.model_dump_json(exclude_unset=True).encode()
    return await rounds.current(await creating.create(asked, store, ROUNDS, waits=True), 1)


@router.get("", response_model=Page[ListedSearch], dependencies=[needs("searches")])
def list_searches(paging: Paging) -> Response:
    """Your searches, newest first."""
    return paging.own(
        searches.searches, lambda _, rows: [{"id": r.id, "created_at": r.created_at} for r in rows]
    )


@router.get("/{search_id}", response_model=RoundResource, responses=_SLOW)
async def current_round(rounds: Rounds, _owner: Owner, search_id: str) -> Response:
    """The round that awaits a choice."""
    return await rounds.current(search_id)


@router.post("/{search_id}/choices", response_model=RoundResource, responses=_SLOW)
async def choose(
    admitting: Admitting,
    rounds: Rounds,
    owner: Owner,
    search_id: str,
    choice: Annotated[Choice, Body(examples=_CHOICES)],
) -> Response:
    """Choose a candidate, and get the next round.

    Sending the last choice again gives the same round. Any other choice for a past round gets 409.
    """
    await run_in_threadpool(_choose, admitting, owner, search_id, choice)
    return await rounds.current(search_id, choice.round + 1)


@router.post("/{search_id}/back", response_model=RoundResource, responses=_SLOW)
async def go_back(
    db: Db,
    rounds: Rounds,
    _owner: Owner,
    search_id: str,
    back: Annotated[Back, Body(examples=[{"round": 1}])],
) -> Response:
    """Show an earlier round again, under a new number. The choices made since no longer count."""
    await run_in_threadpool(_go_back, db, search_id, back.round)
    return await rounds.current(search_id)


@router.delete("/{search_id}", status_code=204)
def delete_search(db: Db, caller: Calling, owner: Owner, search_id: str) -> None:
    """Delete a search and its history. Songs grown from it stay."""
    caller.needs_to_own(owner, "search")
    with db.write() as connection:
        search_named(connection, search_id, lock=True)
        searches.delete_search(connection, search_id)


def _choose(admitting: Admitting, owner: str | None, search_id: str, choice: Choice) -> None:
    with admitting.db.write() as connection:
        search_named(connection, search_id, lock=True)
        last = round_numbered(connection, search_id)
        # A participant's rounds are the study's, and are never refused.
        room = admitting.room(connection, ROUNDS) if owner else nullcontext()
        client = admitting.caller.client if owner else search_id
        if choice.round == last.number:
            columns = searches.choice_columns(candidate_named(last, choice.candidate), choice)
            _check_room(last)
            with room:
                searches.add_choice(connection, last, columns, client)
        elif not _led_to(last, round_numbered(connection, search_id, choice.round), choice):
            raise HTTPException(
                409,
                f"round {choice.round} is over and the search is at round {last.number}; fetch it "
                "again, or go back to choose afresh",
            )
        elif last.error:
            with room:
                searches.retry_round(connection, search_id, last.number, client)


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
