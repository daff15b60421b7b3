"""The one way in which routes ask for a new song."""

from collections.abc import Callable

from fastapi import Response
from sqlalchemy import Connection
from starlette.concurrency import run_in_threadpool

from topline.api.admission import Creating, Ticket
from topline.api.crowd import SONGS, Line
from topline.api.song_resource import SongResource, song_reply, song_resource
from topline.jobs.orders import Order, place_orders
from topline.music.request import Request
from topline.music.song import Song, song_to_json


def as_asked(request: Request) -> bytes:
    """The request without what was drawn for it, such as a seed."""
    return (request.task + request.model_dump_json(exclude_unset=True)).encode()


async def new_song(
    creating: Creating,
    asked: bytes,
    store: Callable[[Connection, Ticket], object],
    line: Line | None,
) -> str:
    """Store a song, and wait for its jobs as long as the client prefers. Returns its id."""
    song_id = await creating.create(asked, store, line)
    await creating.waiter.finished(song_id, creating.patience if line else 0)
    return song_id


async def place(
    creating: Creating, request: Request, song: Song | None = None, parent: str | None = None
) -> str:
    def store(connection: Connection, ticket: Ticket) -> None:
        orders = {ticket.id: Order(request, song)}
        columns = {"owner": ticket.owner, "parent_id": parent, "created_at": ticket.at}
        place_orders(connection, orders, ticket.priority, ticket.client, **columns)

    asked = as_asked(request) + (song_to_json(song) if song else b"")
    return await new_song(creating, asked, store, SONGS)


async def answer_with(creating: Creating, song_id: str, done: int = 200) -> Response:
    return song_reply(await run_in_threadpool(song_resource, creating.db, song_id), done)


async def order(
    creating: Creating, request: Request, song: Song | None = None, parent: str | None = None
) -> Response:
    song_id = await place(creating, request, song, parent)
    if creating.patience or not (ticket := creating.ticket):
        return await answer_with(creating, song_id)
    # Reading it back would be a quarter of the request's cost.
    queued = SongResource(
        id=song_id, status="queued", song=None, error=None, parent=parent, created_at=ticket.at
    )
    return song_reply(dict(queued))
