"""Named collections of songs to train and evaluate on."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count, islice
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    ForeignKeyConstraint,
    Index,
    LargeBinary,
    Row,
    Table,
    Text,
    bindparam,
    delete,
    func,
    select,
    update,
)

from topline.errors import InputError, quoted
from topline.music.corpus import CorpusSong, Split
from topline.music.song import Song, song_to_json, stored_song
from topline.store.database import upsert
from topline.store.schema import metadata

_NAME = re.compile(r"\w[\w.-]{0,63}")
corpus_songs = Table(
    "corpus_songs",
    metadata,
    Column("corpus", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("split", Text, nullable=False),
    Column("document", Text, nullable=False),
)


def _of_a_song() -> ForeignKeyConstraint:
    song = ["corpus_songs.corpus", "corpus_songs.name"]
    return ForeignKeyConstraint(["corpus", "name"], song, ondelete="CASCADE")


# The file that a user's song came from, kept so that it can be read again with corrections.
corpus_sources = Table(
    "corpus_sources",
    metadata,
    Column("corpus", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("file", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("labels", Text),
    Column("content", LargeBinary, nullable=False),
    _of_a_song(),
    Index(None, "corpus", "digest"),
)
# Fingerprints, by which a copy is found without reading any song.
corpus_marks = Table(
    "corpus_marks",
    metadata,
    Column("corpus", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("mark", BigInteger, primary_key=True),
    _of_a_song(),
    Index(None, "mark"),
)
# Corpora are told apart afterwards: given the chance, SQLite scans a whole corpus for the marks.
_SHARING = (
    select(corpus_marks.c.corpus, corpus_marks.c.name, func.count())
    .where(corpus_marks.c.mark.in_(bindparam("marks", expanding=True)))
    .group_by(corpus_marks.c.name, corpus_marks.c.corpus)
    .order_by(func.count().desc(), corpus_marks.c.name)
)


class Source(NamedTuple):
    file: str
    digest: str
    content: bytes
    labels: str | None


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def check_corpus_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError("corpus", f"{quoted(name)} must be up to 64 letters, digits, - or _")


def add_songs(connection: Connection, corpus: str, songs: Iterable[CorpusSong]) -> int:
    """Add the songs that the corpus does not have by name, and say how many those were."""
    fresh = upsert(connection, corpus_songs).on_conflict_do_nothing()
    rows = (
        {"corpus": corpus, "name": name, "split": split, "document": song_to_json(song).decode()}
        for name, split, song in songs
    )
    added = 0
    while some := list(islice(rows, 100)):
        added += len(connection.execute(fresh.returning(corpus_songs.c.name), some).all())
    return added


def corpus_sizes(connection: Connection) -> dict[str, dict[str, int]]:
    """For each corpus, the number of songs in each split."""
    keys = corpus_songs.c.corpus, corpus_songs.c.split
    sizes: dict[str, dict[str, int]] = {}
    query = select(*keys, func.count()).group_by(*keys).order_by(*keys)
    for corpus, split, songs in connection.execute(query):
        sizes.setdefault(corpus, {})[split] = songs
    return sizes


def songs_of(
    connection: Connection, corpus: str, splits: Collection[Split] | None = None
) -> Iterator[CorpusSong]:
    members = select(corpus_songs).where(corpus_songs.c.corpus == corpus)
    if not (_NAME.fullmatch(corpus) and connection.scalar(select(members.exists()))):
        known = ", ".join(islice(corpus_sizes(connection), 10))
        raise InputError(
            "corpus",
            f"there is none named {quoted(corpus)}; {known and f'choose from {known}, or '}make "
            "it with `topline corpus fetch` or `topline corpus add`",
        )
    if splits is not None:
        members = members.where(corpus_songs.c.split.in_(splits))
    rows = connection.execute(members.order_by(corpus_songs.c.name))
    return (CorpusSong(row.name, row.split, stored_song(row.document)) for row in rows)


def find_member(connection: Connection, corpus: str, name: str) -> Row[Any] | None:
    """A song's split and document, and its source's columns, which a data set's song lacks."""
    sources = (corpus_sources.c[column] for column in Source._fields)
    query = select(corpus_songs, *sources).select_from(corpus_songs.outerjoin(corpus_sources))
    which = corpus_songs.c.corpus == corpus, corpus_songs.c.name == name
    return connection.execute(query.where(*which)).first()


def page_of(connection: Connection, corpus: str, offset: int, limit: int) -> list[CorpusSong]:
    query = select(corpus_songs).filter_by(corpus=corpus).order_by(corpus_songs.c.name)
    rows = connection.execute(query.offset(offset).limit(limit))
    return [CorpusSong(row.name, row.split, stored_song(row.document)) for row in rows]


def has_songs(connection: Connection, corpus: str, at_least: int) -> bool:
    names = select(corpus_songs.c.name).filter_by(corpus=corpus)
    return connection.scalar(names.offset(at_least - 1).limit(1)) is not None


def free_name(connection: Connection, corpus: str, wanted: str) -> str:
    wanted = wanted.strip(".") or "untitled"  # a URL cannot name `..`
    column = corpus_songs.c.name
    own = select(column).filter_by(corpus=corpus)
    if not connection.scalar(own.filter_by(name=wanted)):
        return wanted
    taken = set(connection.scalars(own.where(column.startswith(f"{wanted} (", autoescape=True))))
    return next(name for number in count(2) if (name := f"{wanted} ({number})") not in taken)


def closest_song(
    connection: Connection, corpus: str, marks: Sequence[int]
) -> tuple[str | None, float]:
    """The song that shares most of a fingerprint, and how much of the longer of the two that is."""
    for found_in, name, shared in connection.execute(_SHARING, {"marks": marks}).all():
        if found_in == corpus:
            own = select(func.count()).select_from(corpus_marks).filter_by(corpus=corpus, name=name)
            return name, shared / max(len(marks), connection.execute(own).scalar_one())
    return None, 0


def add_marks(connection: Connection, corpus: str, name: str, marks: Sequence[int]) -> None:
    rows = [{"corpus": corpus, "name": name, "mark": mark} for mark in marks]
    connection.execute(upsert(connection, corpus_marks).on_conflict_do_nothing(), rows)


def add_own_song(
    connection: Connection, corpus: str, member: CorpusSong, marks: Sequence[int], source: Source
) -> None:
    add_songs(connection, corpus, [member])
    add_marks(connection, corpus, member.name, marks)
    add_source(connection, corpus, member.name, source)


def add_source(connection: Connection, corpus: str, name: str, source: Source) -> None:
    row = {"corpus": corpus, "name": name, **source._asdict()}
    connection.execute(upsert(connection, corpus_sources).on_conflict_do_nothing(), row)


def correct_song(
    connection: Connection, corpus: str, name: str, song: Song, marks: Sequence[int], labels: str
) -> None:
    which, document = {"corpus": corpus, "name": name}, song_to_json(song).decode()
    if connection.execute(
        update(corpus_songs).filter_by(**which).values(document=document)
    ).rowcount:
        connection.execute(update(corpus_sources).filter_by(**which).values(labels=labels))
        connection.execute(delete(corpus_marks).filter_by(**which))
        add_marks(connection, corpus, name, marks)


def remove_songs(connection: Connection, corpus: str, name: str | None = None) -> int:
    """Remove one song, or with no name all of them, and say how many went."""
    songs = delete(corpus_songs).filter_by(corpus=corpus)
    return connection.execute(songs if name is None else songs.filter_by(name=name)).rowcount
