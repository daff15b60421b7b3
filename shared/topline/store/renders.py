"""The cache of rendered audio. Anything in it can be made again."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    ForeignKey,
    LargeBinary,
    Row,
    Table,
    Text,
    delete,
    func,
    select,
    update,
)

from topline.store.database import upsert
from topline.store.schema import Moment, metadata, now
from topline.store.songs import songs

renders = Table(
    "renders",
    metadata,
    Column("name", Text, primary_key=True),  # song id, a dot, and the format
    Column("size", BigInteger, nullable=False),  # 0 until it is made
    Column("created_at", Moment, nullable=False),
    Column("error", Text),
    Column("content", LargeBinary),
    Column("song_id", Text, ForeignKey(songs.c.id, ondelete="CASCADE"), index=True),
)


def find_render(connection: Connection, name: str) -> Row[Any] | None:
    return connection.execute(select(renders).where(renders.c.name == name)).first()


def reserve_render(connection: Connection, name: str, song_id: str | None = None) -> bool:
    """Whether the caller is the first to want this file, or the first since it failed."""
    fresh = {"size": 0, "created_at": now(), "error": None}
    insert = upsert(connection, renders).values(name=name, song_id=song_id, **fresh)
    retry = insert.on_conflict_do_update(
        index_elements=["name"], set_=fresh, where=renders.c.error.is_not(None)
    )
    return connection.scalar(retry.returning(renders.c.name)) is not None


def keep_render(connection: Connection, name: str, content: bytes, cache_bytes: int) -> None:
    """Store a file, and drop the oldest others that no longer fit in the cache."""
    made = {"content": content, "size": len(content), "created_at": now()}
    connection.execute(update(renders).where(renders.c.name == name).values(made))
    filled = func.sum(renders.c.size).over(order_by=renders.c.created_at.desc()).label("filled")
    newest_first = select(renders.c.name, filled).where(renders.c.size > 0).subquery()
    excess = select(newest_first.c.name).where(newest_first.c.filled > cache_bytes)
    connection.execute(delete(renders).where(renders.c.name.in_(excess), renders.c.name != name))


def fail_render(connection: Connection, name: str, error: str) -> None:
    connection.execute(update(renders).where(renders.c.name == name).values(error=error))
