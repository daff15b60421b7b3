"""The song pipeline's job: a request and the song so far, on its way from stage to stage."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter
from sqlalchemy import Connection

from topline.jobs.rows import INTERACTIVE, Job, enqueue
from topline.music.request import Harmonize, Request, Rewrite, Score, with_model
from topline.music.song import Song, song_to_json, stored_song
from topline.store.models import find_card
from topline.store.songs import add_song, fail_song

_REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="task")])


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


def place_order(
    connection: Connection, order: Order, priority: int = INTERACTIVE, **columns: Any
) -> str | None:
    """Store a song to come and its first job. Returns its id, or None if its key is taken."""
    request = order.request
    if not isinstance(request, Harmonize):
        card = find_card(connection, request.model)
        request = with_model(request, card.reference, card.architecture)
    song_id = add_song(connection, request=request.model_dump_json(exclude_none=True), **columns)
    if song_id:
        queue = "melody" if isinstance(request, Rewrite | Score) else "structure"
        enqueue(connection, queue, song_id, Order(request, order.song).payload(), priority)
    return song_id


def fail_order(connection: Connection, job: Job, reason: str) -> None:
    fail_song(connection, job.subject, reason)
