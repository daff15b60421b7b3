"""Named collections of songs to train and evaluate on."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from sqlalchemy import Column, Connection, Table, Text, func, select

from topline.errors import InputError, quoted
from topline.music.corpus import CorpusSong, Split
from topline.music.song import song_to_json, stored_song
from topline.store.database import upsert
from topline.store.schema import metadata

corpus_songs = Table(
    "corpus_songs",
    metadata,
    Column("corpus", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("split", Text, nullable=False),
    Column("document", Text, nullable=False),
)


def add_songs(connection: Connection, corpus: str, songs: Iterable[CorpusSong]) -> int:
    """Add the songs that the corpus does not have by name, and say how many those were."""
    insert = upsert(connection, corpus_songs).on_conflict_do_nothing()
    rows = (
        {"corpus": corpus, "name": name, "split": split, "document": song_to_json(song).decode()}
        for name, split, song in songs
    )
    added = 0
    while some := list(islice(rows, 100)):
        added += len(connection.execute(insert.returning(corpus_songs.c.name), some).all())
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
    if not connection.scalar(select(members.exists())):
        raise InputError(
            "corpus",
            f"there is none named {quoted(corpus)}; make it with `topline corpus fetch` or "
            "`topline corpus add`",
        )
    if splits is not None:
        members = members.where(corpus_songs.c.split.in_(splits))
    rows = connection.execute(members.order_by(corpus_songs.c.name))
    return (CorpusSong(row.name, row.split, stored_song(row.document)) for row in rows)
