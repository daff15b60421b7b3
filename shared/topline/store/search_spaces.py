"""Search spaces that users trained on their own corpora."""

from typing import NamedTuple

from sqlalchemy import Column, Connection, LargeBinary, Table, Text, select

from topline.errors import InputError, quoted
from topline.music.search import SHIPPED_SPACE
from topline.store.database import upsert
from topline.store.schema import metadata
from topline.store.shipped import version_of

spaces = Table(
    "search_spaces",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Text, nullable=False),
    Column("card", Text, nullable=False),
    Column("weights", LargeBinary, nullable=False),
    Column("copy_index", LargeBinary, nullable=False),
)


class TrainedSpace(NamedTuple):
    card: str  # JSON
    weights: bytes  # safetensors
    copy_index: bytes  # see `music.guard`


def add_space(connection: Connection, name: str, space: TrainedSpace) -> None:
    """Searches under way go on in the new space: what they have learnt is about melodies."""
    values = {"version": version_of(space.weights), **space._asdict()}
    insert = upsert(connection, spaces).values(name=name, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_=values))


def space_version(connection: Connection, name: str) -> str:
    if name == SHIPPED_SPACE:
        return "shipped"
    versions = dict(connection.execute(select(spaces.c.name, spaces.c.version)).all())
    if name not in versions:
        known = ", ".join([SHIPPED_SPACE, *sorted(versions)])
        raise InputError("space", f"{quoted(name)} is unknown; choose from {known}")
    return str(versions[name])


def find_space(connection: Connection, name: str) -> TrainedSpace:
    query = select(*(spaces.c[field] for field in TrainedSpace._fields)).filter_by(name=name)
    return TrainedSpace(*connection.execute(query).one())
