"""An ingestion: files on their way into a corpus, and the report on each of them."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, Literal, NamedTuple, get_args

from sqlalchemy import (
    Column,
    Connection,
    ForeignKey,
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

from topline.jobs.rows import BULK, enqueue_many
from topline.store.corpora import check_corpus_name, corpus_sources, digest_of, remove_songs
from topline.store.database import Database
from topline.store.schema import Moment, Serial, metadata, new_id, now

QUEUE = "ingest"
Outcome = Literal["waiting", "taken", "corrected", "duplicate", "refused"]
_FILES_AT_ONCE, _BYTES_AT_ONCE = 100, 4 << 20  # so that no transaction keeps a song waiting

ingestions = Table(
    "ingestions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("corpus", Text, nullable=False, index=True),
    Column("created_at", Moment, nullable=False),
)
ingestion_files = Table(
    "ingestion_files",
    metadata,
    Column("id", Serial, primary_key=True),
    Column(
        "ingestion",
        Text,
        ForeignKey("ingestions.id", ondelete="CASCADE"),
        nullable=False,
        index=True,
    ),
    Column("name", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("song", Text),
    Column("digest", Text),
    Column("labels", Text),
    Column("content", LargeBinary),  # while it waits
)
_REPORT = update(ingestion_files).where(ingestion_files.c.id == bindparam("row"))


class Arrival(NamedTuple):
    name: str
    content: bytes | None
    labels: str | None  # JSON
    refusal: str = ""


def start_ingestion(
    db: Database, corpus: str, arrivals: Iterable[Arrival], priority: int = BULK
) -> str:
    """Store the files, each with its job. From then on the work survives a restart."""
    check_corpus_name(corpus)
    ingestion = new_id()
    with db.write() as connection:
        connection.execute(insert(ingestions).values(id=ingestion, corpus=corpus, created_at=now()))
    adding = insert(ingestion_files).returning(ingestion_files.c.id, ingestion_files.c.outcome)
    for some in _portions(arrivals):
        rows = [
            {
                "ingestion": ingestion,
                "name": name,
                "outcome": "refused" if refusal else "waiting",
                "detail": refusal,
                "digest": digest_of(content) if content else None,
                "labels": labels,
                "content": content,
            }
            for name, content, labels, refusal in some
        ]
        with db.write() as connection:
            added = sorted(connection.execute(adding, rows).all())
            work = [
                (ingestion, str(row), priority) for row, outcome in added if outcome == "waiting"
            ]
            enqueue_many(connection, QUEUE, work)
    return ingestion


def _portions(arrivals: Iterable[Arrival]) -> Iterator[list[Arrival]]:
    some: list[Arrival] = []
    size = 0
    for arrival in arrivals:
        some.append(arrival)
        size += len(arrival.content or b"")
        if len(some) == _FILES_AT_ONCE or size > _BYTES_AT_ONCE:
            yield some
            some, size = [], 0
    if some:
        yield some


def waiting_files(connection: Connection, rows: Collection[int]) -> dict[int, Row[Any]]:
    """Each file with its corpus and, if the corpus has the very same file, that song's name."""
    same = (corpus_sources.c.corpus == ingestions.c.corpus) & (
        corpus_sources.c.digest == ingestion_files.c.digest
    )
    known = corpus_sources.c.name.label("known_as"), corpus_sources.c.labels.label("known_labels")
    query = (
        select(ingestion_files, ingestions.c.corpus, *known)
        .select_from(ingestion_files.join(ingestions).outerjoin(corpus_sources, same))
        .where(ingestion_files.c.id.in_(rows), ingestion_files.c.outcome == "waiting")
    )
    return {row.id: row for row in connection.execute(query)}


def lock_corpus(connection: Connection, corpus: str) -> bool:
    """Keep other workers from adding to a corpus until the commit. False if it was removed."""
    oldest = select(ingestions.c.id).filter_by(corpus=corpus).order_by(ingestions.c.created_at)
    return bool(connection.scalar(oldest.limit(1).with_for_update(key_share=True)))


def report(
    connection: Connection, row: int, outcome: Outcome, detail: str, song: str | None = None
) -> None:
    values = {"outcome": outcome, "detail": detail, "song": song, "content": None}
    connection.execute(_REPORT, {"row": row, **values})


def find_ingestion(connection: Connection, ingestion: str) -> Row[Any] | None:
    return connection.execute(select(ingestions).filter_by(id=ingestion)).first()


def ingestions_of(connection: Connection, corpus: str, limit: int) -> list[Row[Any]]:
    newest = select(ingestions).filter_by(corpus=corpus).order_by(ingestions.c.created_at.desc())
    return list(connection.execute(newest.limit(limit)))


def progress(connection: Connection, ingestion: str) -> dict[Outcome, int]:
    outcome = ingestion_files.c.outcome
    query = select(outcome, func.count()).filter_by(ingestion=ingestion).group_by(outcome)
    return dict.fromkeys(get_args(Outcome), 0) | dict(connection.execute(query).all())


def reports(
    connection: Connection, ingestion: str, offset: int = 0, limit: int | None = None
) -> Iterator[dict[str, Any]]:
    files = ingestion_files.c
    query = select(files.name.label("file"), files.outcome, files.detail, files.song)
    query = query.filter_by(ingestion=ingestion).order_by(files.id).offset(offset).limit(limit)
    return (dict(row) for row in connection.execute(query).mappings())


def remove_ingestion(connection: Connection, ingestion: str) -> None:
    connection.execute(delete(ingestions).filter_by(id=ingestion))


def remove_corpus(connection: Connection, corpus: str) -> bool:
    """Remove its songs, their files and its reports. False if there was none of these."""
    reported = connection.execute(delete(ingestions).filter_by(corpus=corpus)).rowcount
    return bool(remove_songs(connection, corpus) or reported)
