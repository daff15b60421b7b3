"""Sets of clips, each kept with its audio so that no later change can alter what was heard."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import (
    Column,
    Connection,
    ForeignKey,
    Integer,
    LargeBinary,
    Row,
    Table,
    Text,
    bindparam,
    delete,
    func,
    insert,
    select,
    update,
)

from topline.store.schema import Moment, metadata, new_id, now
from topline.store.songs import songs

clip_sets = Table(
    "clip_sets",
    metadata,
    Column("id", Text, primary_key=True),
    Column("recipe", Text, nullable=False),  # JSON: how each clip is cut and played
    Column("songs", Text),  # JSON: the songs that every system has a clip of; none until ready
    Column("digest", Text),  # of all the audio
    Column("error", Text),
    Column("created_at", Moment, nullable=False),
)
clips = Table(
    "clips",
    metadata,
    Column("set_id", ForeignKey("clip_sets.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("song", Integer),  # shared by matched clips; none for a test sound
    Column("system", Integer),
    Column("source", Text),  # a song's name, or a model's version and seed
    Column("first_bar", Integer),  # counted from 0
    Column("order_id", Text),  # the song that a model is writing for this clip
    Column("document", Text),  # the source until it is rendered, then the clip itself
    Column("error", Text),
    Column("digest", Text),  # none until it is rendered
    Column("audio", LargeBinary),
)
_IN_SET = clips.c.set_id == bindparam("of_set")
_AUDIO = select(clips.c.audio).where(_IN_SET, clips.c.name == bindparam("clip"))
_UNMADE = clips.c.digest.is_(None) & clips.c.error.is_(None)


def add_clip_set(connection: Connection, recipe: str, wanted: Iterable[Mapping[str, Any]]) -> str:
    set_id = new_id()
    connection.execute(insert(clip_sets).values(id=set_id, recipe=recipe, created_at=now()))
    blank = dict.fromkeys(clips.c.keys()) | {"set_id": set_id}
    connection.execute(insert(clips), [{**blank, **clip} for clip in wanted])
    return set_id


def find_clip_set(connection: Connection, set_id: str) -> Row[Any] | None:
    return connection.execute(select(clip_sets).filter_by(id=set_id)).first()


def update_clip_set(connection: Connection, set_id: str, **columns: Any) -> None:
    connection.execute(update(clip_sets).filter_by(id=set_id).values(columns))


def delete_clip_set(connection: Connection, set_id: str) -> None:
    """Whatever plays these clips goes with them."""
    connection.execute(delete(clip_sets).filter_by(id=set_id))


def renderable(connection: Connection, set_id: str, most: int) -> Sequence[Row[Any]]:
    """Clips still to render, other than those that wait for a model."""
    query = (
        select(clips.c.name, clips.c.song, clips.c.first_bar, songs.c.error)
        .add_columns(func.coalesce(clips.c.document, songs.c.document).label("document"))
        .outerjoin(songs, songs.c.id == clips.c.order_id)
        .where(clips.c.set_id == set_id, _UNMADE, songs.c.status.is_distinct_from("queued"))
    )
    return connection.execute(query.limit(most)).all()


def update_clip(connection: Connection, set_id: str, name: str, **columns: Any) -> None:
    connection.execute(update(clips).filter_by(set_id=set_id, name=name).values(columns))


def clip_progress(connection: Connection, set_id: str) -> tuple[int, int]:
    """How many clips are done with, and how many there are."""
    query = select(func.count().filter(~_UNMADE), func.count()).where(clips.c.set_id == set_id)
    done, total = connection.execute(query).one()
    return done, total


def clips_of(connection: Connection, set_id: str) -> Sequence[Row[Any]]:
    """The musical clips, without their notes and audio."""
    query = select(*clips.c["name", "song", "system", "source", "first_bar", "error", "digest"])
    query = query.where(clips.c.set_id == set_id, clips.c.song.is_not(None))
    return connection.execute(query.order_by(clips.c.song, clips.c.system)).all()


def clip_audio(connection: Connection, set_id: str, name: str) -> bytes:
    return bytes(connection.execute(_AUDIO, {"of_set": set_id, "clip": name}).scalar_one())
