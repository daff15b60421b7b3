"""Searches and their rounds, which are a search's only state.

Rounds are numbered in the order in which they were asked for, and only the last takes a choice.
Going back adds a copy of the earlier round, so nothing is ever overwritten, and `parent` leads
from any round through the choices that still count.
"""

import re
from collections.abc import Sequence
from typing import Any

import msgspec
from sqlalchemy import (
    Column,
    Connection,
    ForeignKey,
    Integer,
    Row,
    Table,
    Text,
    delete,
    insert,
    select,
    update,
)

from topline.jobs.rows import enqueue
from topline.music.request import hook_notes
from topline.music.search import Candidate, Choice, Search
from topline.music.song import Note
from topline.store.database import upsert
from topline.store.schema import ID_PATTERN, Moment, index_where_set, metadata, new_id, now

QUEUE = "preference"

searches = Table(
    "searches",
    metadata,
    Column("id", Text, primary_key=True),
    Column("request", Text, nullable=False),  # JSON, with its seed settled
    Column("created_at", Moment, nullable=False),
    Column("owner", Text),  # none for a study's, to which its id is the key
    index_where_set("owner", "ix_searches_owner", "owner", "created_at", "id"),
    index_where_set("owner", "ix_searches_age", "created_at"),
)
rounds = Table(
    "search_rounds",
    metadata,
    Column("search_id", Text, ForeignKey(searches.c.id, ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("parent", Integer),  # the round whose choice led to these candidates
    Column("repeats", Integer),  # the round to which the user went back
    Column("asked_at", Moment, nullable=False),
    Column("candidates", Text),  # JSON, once a worker has made them
    Column("variety", Text),  # JSON
    Column("error", Text),
    Column("ready_at", Moment),
    Column("candidate", Text),  # this and the rest are the choice
    Column("exploration", Text),  # JSON
    Column("edit", Text),  # JSON
    Column("chosen_at", Moment),
)
grown_songs = Table(
    "search_songs",
    metadata,
    Column("search_id", Text, ForeignKey(searches.c.id, ondelete="CASCADE"), primary_key=True),
    Column("song_id", Text, primary_key=True, index=True),
    Column("round", Integer, nullable=False),
    Column("candidate", Text, nullable=False),
    Column("hook", Text, nullable=False),  # JSON
    Column("created_at", Moment, nullable=False),
)
_CANDIDATES = msgspec.json.Decoder(list[Candidate])
_NOTES = msgspec.json.Decoder(list[Note])


def add_search(
    connection: Connection,
    request: Search,
    search_id: str | None = None,
    owner: str | None = None,
    client: str = "",
) -> str:
    """Store a search and ask for its first round."""
    search_id = search_id or new_id()
    row = {"id": search_id, "request": request.model_dump_json(), "owner": owner}
    connection.execute(insert(searches), row | {"created_at": now()})
    _ask_for_round(connection, search_id, 1, None, client)
    return search_id


def search_row(connection: Connection, search_id: str, lock: bool = False) -> Row[Any] | None:
    """With `lock`, other changes to the search wait until this transaction ends."""
    if not re.fullmatch(ID_PATTERN, search_id):
        return None
    query = select(searches).filter_by(id=search_id)
    return connection.execute(query.with_for_update() if lock else query).first()


def find_search(connection: Connection, search_id: str, lock: bool = False) -> Search | None:
    row = search_row(connection, search_id, lock)
    return Search.model_validate_json(row.request) if row else None


def search_ids(connection: Connection) -> Sequence[str]:
    """Everybody's searches, oldest first."""
    return connection.scalars(select(searches.c.id).order_by(searches.c.created_at)).all()


def delete_search(connection: Connection, search_id: str) -> None:
    connection.execute(delete(searches).filter_by(id=search_id))


def find_round(
    connection: Connection, search_id: str, number: int | None = None
) -> Row[Any] | None:
    """The numbered round, or the last."""
    query = select(rounds).filter_by(search_id=search_id)
    query = query.filter_by(number=number) if number else query.order_by(rounds.c.number.desc())
    return connection.execute(query.limit(1)).first()


def rounds_of(connection: Connection, search_id: str) -> Sequence[Row[Any]]:
    query = select(rounds).filter_by(search_id=search_id).order_by(rounds.c.number)
    return connection.execute(query).all()


def path_to(rows: Sequence[Row[Any]], number: int) -> list[Row[Any]]:
    """Of all a search's rounds, those whose choices led to round `number`, from the first."""
    path = []
    while number := rows[number - 1].parent:
        path.append(rows[number - 1])
    return path[::-1]


def candidates_of(row: Row[Any]) -> list[Candidate]:
    return _CANDIDATES.decode(row.candidates or "[]")


def edit_of(row: Row[Any]) -> list[Note] | None:
    return _NOTES.decode(row.edit) if row.edit else None


def job_subject(search_id: str, number: int) -> str:
    return f"{search_id}:{number}"


def choice_columns(shown: Candidate, choice: Choice) -> dict[str, str | None]:
    """A choice as it is stored. An edit that changes nothing is no edit."""
    notes = hook_notes(choice.edit) if choice.edit else shown.melody
    return {
        "candidate": shown.id,
        "exploration": _json(choice.exploration),
        "edit": None if notes == shown.melody else _json(notes),
    }


def add_choice(
    connection: Connection, row: Row[Any], columns: dict[str, str | None], client: str = ""
) -> None:
    _change(connection, row.search_id, row.number, **columns, chosen_at=now())
    _ask_for_round(connection, row.search_id, row.number + 1, row.number, client)


def repeat_round(connection: Connection, row: Row[Any], number: int) -> None:
    """Show the candidates of `row` again, as round `number`."""
    kept = {name: getattr(row, name) for name in ("search_id", "parent", "candidates", "variety")}
    new = {"number": number, "repeats": row.number, "asked_at": now(), "ready_at": now()}
    connection.execute(insert(rounds), kept | new)


def retry_round(connection: Connection, search_id: str, number: int, client: str) -> None:
    _change(connection, search_id, number, error=None)
    enqueue(connection, QUEUE, job_subject(search_id, number), client=client)


def finish_round(
    connection: Connection,
    search_id: str,
    number: int,
    candidates: list[Candidate],
    variety: dict[str, float],
) -> None:
    made = {"candidates": _json(candidates), "variety": _json(variety), "ready_at": now()}
    _change(connection, search_id, number, **made)


def fail_round(connection: Connection, search_id: str, number: int, error: str) -> None:
    _change(connection, search_id, number, error=error)


def add_grown_song(
    connection: Connection, row: Row[Any], song_id: str, candidate: str, hook: list[Note]
) -> None:
    values = {"round": row.number, "candidate": candidate, "hook": _json(hook), "created_at": now()}
    new = upsert(connection, grown_songs).on_conflict_do_nothing()
    connection.execute(new, {"search_id": row.search_id, "song_id": song_id, **values})


def songs_grown_from(connection: Connection, search_id: str) -> Sequence[Row[Any]]:
    query = select(grown_songs).filter_by(search_id=search_id).order_by(grown_songs.c.created_at)
    return connection.execute(query).all()


def _ask_for_round(
    connection: Connection, search_id: str, number: int, parent: int | None, client: str
) -> None:
    row = {"search_id": search_id, "number": number, "parent": parent, "asked_at": now()}
    connection.execute(insert(rounds), row)
    enqueue(connection, QUEUE, job_subject(search_id, number), client=client)


def _change(connection: Connection, search_id: str, number: int, **values: Any) -> None:
    connection.execute(update(rounds).filter_by(search_id=search_id, number=number).values(values))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
