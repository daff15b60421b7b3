"""Requested songs: the request, its state, and the document once there is one."""

from collections.abc import Mapping
from typing import Any, Literal

from sqlalchemy import Column, Connection, Row, Table, Text, bindparam, select, update

from topline.music.song import Song, song_to_json
from topline.store.database import upsert
from topline.store.schema import Moment, metadata, new_id, now

Status = Literal["queued", "running", "done", "failed"]

songs = Table(
    "songs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("status", Text, nullable=False),  # never "running": that is a job's being leased
    Column("request", Text),  # JSON, with its seed and model version settled; none for an edit
    Column("document", Text),  # never changed once written
    Column("error", Text),
    Column("parent_id", Text),  # the song of which this is a new version
    Column("idempotency_key", Text, unique=True),
    Column("fingerprint", Text),  # of the request as sent, to notice a key that is used again
    Column("created_at", Moment, nullable=False),
    Column("finished_at", Moment),
)
_FINISH = update(songs).where(songs.c.id == bindparam("song_id"))


def add_song(connection: Connection, document: Song | None = None, **columns: Any) -> str | None:
    """Store a finished song or one to come. Returns its id, or None if its key is taken."""
    row = {"id": new_id(), "status": "queued", "created_at": now(), **columns}
    if document:
        row |= _finished(document)
    insert = upsert(connection, songs).on_conflict_do_nothing(index_elements=["idempotency_key"])
    song_id: str | None = connection.scalar(insert.returning(songs.c.id), row)
    return song_id


def find_song(connection: Connection, song_id: str) -> Row[Any] | None:
    return connection.execute(select(songs).where(songs.c.id == song_id)).first()


def song_with_key(connection: Connection, idempotency_key: str) -> Row[Any]:
    return connection.execute(select(songs).where(songs.c.idempotency_key == idempotency_key)).one()


def finish_songs(connection: Connection, finished: Mapping[str, Song]) -> None:
    if finished:
        rows = [{"song_id": song_id, **_finished(song)} for song_id, song in finished.items()]
        connection.execute(_FINISH, rows)


def fail_song(connection: Connection, song_id: str, error: str) -> None:
    row = {"song_id": song_id, "status": "failed", "error": error, "finished_at": now()}
    connection.execute(_FINISH, row)


def _finished(song: Song) -> dict[str, Any]:
    return {"status": "done", "document": song_to_json(song).decode(), "finished_at": now()}
