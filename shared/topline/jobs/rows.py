"""Job rows and their leases. A row exists from the request until its result is stored."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from sqlalchemy import (
    Column,
    Connection,
    Double,
    Index,
    SmallInteger,
    Table,
    Text,
    bindparam,
    case,
    delete,
    insert,
    or_,
    select,
    text,
    update,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from topline.store.schema import Moment, Serial, metadata, now

INTERACTIVE, BULK = 0, 1  # priorities; someone is waiting for the first kind
_WAITING, _LEASED = text("lease IS NULL"), text("lease IS NOT NULL")

jobs = Table(
    "jobs",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("queue", Text, nullable=False),
    Column("subject", Text, nullable=False, index=True),  # the id of what the job is for
    Column("payload", Text, nullable=False),
    Column("priority", SmallInteger, nullable=False),
    Column("attempts", SmallInteger, nullable=False),
    Column("lease", Text),
    Column("lease_ends", Double),  # seconds on the database's clock, which all machines share
    Column("created_at", Moment, nullable=False),
    Index(
        "ix_jobs_waiting",
        "queue",
        "priority",
        "id",
        postgresql_where=_WAITING,
        sqlite_where=_WAITING,
    ),
    Index("ix_jobs_leased", "lease", postgresql_where=_LEASED, sqlite_where=_LEASED),
)


class Job(NamedTuple):
    id: int
    subject: str
    payload: str
    priority: int
    attempts: int  # this one included


class _Clock(FunctionElement[float]):
    type = Double()
    inherit_cache = True


@compiles(_Clock)
def _clock_sql(_element: _Clock, compiler: Any, **_options: Any) -> str:
    if compiler.dialect.name == "sqlite":
        return "((julianday('now') - 2440587.5) * 86400)"
    return "extract(epoch FROM clock_timestamp())"


def _claim_statement() -> Any:
    """The first waiting row, with fresh rows of its priority unless it has been tried before."""
    row = jobs.alias()
    line = select(row.c.id).where(row.c.queue == bindparam("from_queue"), row.c.lease.is_(None))
    line = line.order_by(row.c.priority, row.c.id)
    head = line.add_columns(row.c.priority, row.c.attempts).limit(1).cte("head")
    tried = select(head.c.attempts).scalar_subquery() > 0
    batch = (
        line.where(
            row.c.priority == select(head.c.priority).scalar_subquery(),
            or_(row.c.attempts == 0, tried),
        )
        .limit(case((tried, 1), else_=bindparam("most")))
        .with_for_update(skip_locked=True, of=row)
        .cte("batch")
        .prefix_with("MATERIALIZED")  # or Postgres may run it twice, and claim too many
    )
    return (
        update(jobs)
        .where(jobs.c.id.in_(select(batch.c.id)))
        .values(
            lease=bindparam("new_lease"),
            lease_ends=_Clock() + bindparam("seconds"),
            attempts=jobs.c.attempts + 1,
        )
        .returning(*(jobs.c[name] for name in Job._fields))
    )


_CLAIM = _claim_statement()


def enqueue(
    connection: Connection, queue: str, subject: str, payload: str = "", priority: int = INTERACTIVE
) -> None:
    """Add a job within `Database.write`, which announces it after the commit."""
    enqueue_many(connection, queue, [(subject, payload, priority)])


def enqueue_many(connection: Connection, queue: str, work: Iterable[tuple[str, str, int]]) -> None:
    common = {"queue": queue, "attempts": 0, "created_at": now()}
    rows = [
        {"subject": subject, "payload": payload, "priority": priority, **common}
        for subject, payload, priority in work
    ]
    if rows:
        connection.execute(insert(jobs), rows)
        connection.info["queues"].add(queue)


def claim(connection: Connection, queue: str, most: int, lease: str, seconds: float) -> list[Job]:
    values = {"from_queue": queue, "most": most, "new_lease": lease, "seconds": seconds}
    return sorted(Job(*row) for row in connection.execute(_CLAIM, values))


def renew(connection: Connection, lease: str, seconds: float) -> None:
    connection.execute(update(jobs).filter_by(lease=lease).values(lease_ends=_Clock() + seconds))


def release(connection: Connection, lease: str) -> None:
    connection.execute(update(jobs).filter_by(lease=lease).values(lease=None, lease_ends=None))


def complete(connection: Connection, lease: str) -> set[int]:
    """Remove the rows that are still under this lease. Only their results may be stored."""
    return set(connection.scalars(delete(jobs).filter_by(lease=lease).returning(jobs.c.id)))


def free_expired(connection: Connection) -> int:
    expired = update(jobs).where(_LEASED, jobs.c.lease_ends < _Clock())
    return connection.execute(expired.values(lease=None, lease_ends=None)).rowcount


def waiting_queues(connection: Connection) -> list[str]:
    return list(connection.scalars(select(jobs.c.queue).where(_WAITING).distinct()))


def unfinished(connection: Connection, subjects: Collection[str]) -> dict[str, bool]:
    """The subjects that still have a job, each with whether a worker holds it."""
    query = select(jobs.c.subject, jobs.c.lease.is_not(None)).where(jobs.c.subject.in_(subjects))
    return {subject: bool(leased) for subject, leased in connection.execute(query)}
