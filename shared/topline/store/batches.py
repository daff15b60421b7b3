"""Songs that were asked for together. A batch's state is that of its songs."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Column, Connection, Index, Row, Select, Table, Text, func, insert, select

from topline.store.schema import Moment, metadata, now
from topline.store.songs import songs

batches = Table(
    "batches",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("created_at", Moment, nullable=False, index=True),
    Index("ix_batches_owner", "owner", "created_at", "id"),
)


def add_batch(connection: Connection, batch_id: str, owner: str) -> None:
    connection.execute(insert(batches), {"id": batch_id, "owner": owner, "created_at": now()})


def find_batch(connection: Connection, batch_id: str) -> Row[Any] | None:
    return connection.execute(select(batches).filter_by(id=batch_id)).first()


def statuses_in(connection: Connection, batch_id: str) -> Counter[str]:
    query = select(songs.c.status, func.count()).filter_by(batch_id=batch_id)
    return Counter(dict(connection.execute(query.group_by(songs.c.status)).all()))


def songs_in(batch_id: str, first: int = 0) -> Select[Any]:
    query = select(songs).where(songs.c.batch_id == batch_id, songs.c.position >= first)
    return query.order_by(songs.c.position)


def unfinished_in(
    connection: Connection, batch_id: str, first: int = 0, most: int | None = None
) -> Sequence[str]:
    """Those that are unfinished, in order, of the `most` songs from position `first` on."""
    query = songs_in(batch_id, first).with_only_columns(songs.c.id, songs.c.status).limit(most)
    return [song_id for song_id, status in connection.execute(query) if status == "queued"]
