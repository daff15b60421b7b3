"""The song pipeline's job: a request and the song so far, on its way from stage to stage."""

import time
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter
from sqlalchemy import Connection

from topline.jobs.rows import INTERACTIVE, Job, enqueue_many, withdraw
from topline.music.request import Arrange, Compose, Continue, Harmonize, Request, with_model
from topline.music.song import Song, song_to_json, stored_song
from topline.store.database import Database
from topline.store.models import find_card
from topline.store.schema import new_id
from topline.store.shipped import Card, shipped_cards
from topline.store.songs import add_songs, end_songs, unfinished_among

_REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="task")])
_CANCELLING_TRIES = 100


class Order(NamedTuple):
    request: Request
    song: Song | None  # what the user gave, and after the structure stage the draft

    def payload(self) -> str:
        """Two lines of JSON."""
        song = song_to_json(self.song).decode() if self.song else ""
        return f"{self.request.model_dump_json(exclude_none=True)}\n{song}"


def orders_of(jobs: Sequence[Job]) -> list[Order]:
    lines = (job.payload.split("\n") for job in jobs)
    return [Order(_REQUEST.validate_json(ask), stored_song(s) if s else None) for ask, s in lines]


def place_order(connection: Connection, order: Order, priority: int = INTERACTIVE) -> str:
    """Store a song that Topline itself wants. It has no owner, and is kept for good."""
    song_id = new_id()
    place_orders(connection, {song_id: order}, priority)
    return song_id


def place_orders(
    connection: Connection,
    orders: Mapping[str, Order],
    priority: int,
    client: str = "",
    **columns: Any,
) -> None:
    """Store songs to come, by id, and their first jobs. All orders must be of one kind."""
    card_of = cache(partial(find_card, connection))
    rows, work = [], []
    for position, (song_id, (request, song)) in enumerate(orders.items()):
        if not isinstance(request, Harmonize | Arrange):
            request = _settled(request, request.model, card_of(request.model))
        payload = Order(request, song).payload()
        rows.append({"id": song_id, "position": position, "request": payload.partition("\n")[0]})
        work.append((song_id, payload, priority))
    add_songs(connection, rows, **columns)
    queue = "structure" if isinstance(request, Compose | Continue | Harmonize) else "melody"
    enqueue_many(connection, queue, work, client)


def _settled(request: Request, asked: str, card: Card) -> Request:
    """An upgrade may replace a shipped model, so the worker settles the version of one."""
    return with_model(
        request, asked if asked in shipped_cards() else card.reference, card.architecture
    )


def fail_order(connection: Connection, job: Job, reason: str) -> None:
    end_songs(connection, [job.subject], "failed", reason)


def cancel_orders(db: Database, song_ids: Sequence[str]) -> None:
    """Whichever of these songs are unfinished never will be, even if a worker has begun."""
    for _ in range(_CANCELLING_TRIES):  # a song escapes while it moves from one stage to the next
        with db.write() as connection:
            end_songs(connection, withdraw(connection, song_ids), "cancelled")
            song_ids = unfinished_among(connection, song_ids)
        if not song_ids:
            return
        time.sleep(0.02)
