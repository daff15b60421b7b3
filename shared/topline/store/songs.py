"""Requested songs: the request, its state, and the document once there is one."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal

from sqlalchemy import (
    Column,
    Connection,
    Integer,
    Row,
    Table,
    Text,
    bindparam,
    delete,
    insert,
    select,
    update,
)

from topline.music.song import Song, song_to_json
from topline.store.schema import Moment, index_where_set, metadata, now

Status = Literal["queued", "running", "done", "failed", "cancelled"]

songs = Table(
    "songs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("status", Text, nullable=False),  # never "running": that is a job's being leased
    Column("request", Text),  # JSON, with its seed settled; none for an edit or an upload
    Column("document", Text),  # never changed once written
    Column("error", Text),
    Column("parent_id", Text),  # the song of which this is a new version
    Column("created_at", Moment, nullable=False),
    Column("finished_at", Moment),
    Column("owner", Text),  # none for a study's
    Column("batch_id", Text),
    Column("position", Integer),  # in its batch, from 0
    index_where_set("owner", "ix_songs_owner", "owner", "created_at", "id"),
    index_where_set("owner", "ix_songs_age", "created_at"),
    index_where_set("batch_id", "ix_songs_batch", "batch_id", "position"),
)
_THE_SONG = songs.c.id == bindparam("song_id")
_FIND, _FINISH = select(songs).where(_THE_SONG), update(songs).where(_THE_SONG)


def add_songs(connection: Connection, rows: Iterable[Mapping[str, Any]], **columns: Any) -> None:
    """Store songs to come. Each row has at least an `id`."""
    common = {"status": "queued", "created_at": now(), **columns}
    connection.execute(insert(songs), [{**common, **row} for row in rows])


def add_finished_song(connection: Connection, song_id: str, song: Song, **columns: Any) -> None:
    add_songs(connection, [{"id": song_id, **_finished(song)}], **columns)


def find_song(connection: Connection, song_id: str) -> Row[Any] | None:
    return connection.execute(_FIND, {"song_id": song_id}).first()


def unfinished_among(connection: Connection, song_ids: Collection[str]) -> Sequence[str]:
    query = select(songs.c.id).where(songs.c.id.in_(song_ids), songs.c.status == "queued")
    return connection.scalars(query).all()


def finish_songs(connection: Connection, finished: Mapping[str, Song]) -> None:
    if finished:
        rows = [{"song_id": song_id, **_finished(song)} for song_id, song in finished.items()]
        connection.execute(_FINISH, rows)


def end_songs(
    connection: Connection,
    song_ids: Collection[str],
    status: Literal["failed", "cancelled"],
    error: str | None = None,
) -> None:
    ending = update(songs).where(songs.c.id.in_(song_ids))
    connection.execute(ending.values(status=status, error=error, finished_at=now()))


def delete_song(connection: Connection, song_id: str) -> None:
    """Its audio and pages go with it."""
    connection.execute(delete(songs).filter_by(id=song_id))


def _finished(song: Song) -> dict[str, Any]:
    return {"status": "done", "document": song_to_json(song).decode(), "finished_at": now()}
