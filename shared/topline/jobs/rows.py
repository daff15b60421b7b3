"""Job rows and their leases. A row exists from the request until its result is stored.

Within a queue and a priority, clients take turns: a new row's turn follows both that of the first
row in the line and that of its client's last, so a newcomer waits for one row of each other client.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Double,
    Index,
    Row,
    SmallInteger,
    Table,
    Text,
    bindparam,
    case,
    delete,
    func,
    insert,
    or_,
    select,
    text,
    update,
)

from topline.logs import request_id
from topline.store.schema import Clock, Greatest, Moment, Serial, metadata, now

INTERACTIVE, BULK = 0, 1  # priorities; someone is waiting for the first kind
QUEUES = (
    "structure",
    "melody",
    "render",
    "preference",
    "study",
    "report",
    "ingest",
    "upload",
    "train",
)
_WAITING, _LEASED = text("lease IS NULL"), text("lease IS NOT NULL")
_OF_WAITING: dict[str, Any] = {"postgresql_where": _WAITING, "sqlite_where": _WAITING}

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
    Column("lease_ends", Double),  # on the database's clock
    Column("created_at", Moment, nullable=False),
    Column("client", Text, nullable=False, server_default=""),  # empty for the host's own work
    Column("turn", BigInteger, nullable=False, server_default="0"),
    Column("request_id", Text),
    Index("ix_jobs_waiting", "queue", "priority", "turn", "id", **_OF_WAITING),
    Index("ix_jobs_client", "client", "queue", "priority", "turn", **_OF_WAITING),
    Index("ix_jobs_leased", "lease", postgresql_where=_LEASED, sqlite_where=_LEASED),
)


class Job(NamedTuple):
    id: int
    subject: str
    payload: str
    priority: int
    attempts: int  # this one included
    client: str
    request_id: str | None


def _enqueue_statement() -> Any:
    row = jobs.alias()
    line = select(row.c.turn).where(
        row.c.queue == bindparam("to_queue"),
        row.c.priority == bindparam("with_priority"),
        row.c.lease.is_(None),
    )
    first = line.order_by(row.c.turn)
    own_last = line.where(row.c.client == bindparam("for_client")).order_by(row.c.turn.desc())
    turns = (func.coalesce(one.limit(1).scalar_subquery(), 0) for one in (first, own_last))
    named = {"queue": "to_queue", "priority": "with_priority", "client": "for_client"}
    given: dict[str, Any] = {column: bindparam(name) for column, name in named.items()}
    return insert(jobs).values(turn=Greatest(*turns) + 1, attempts=0, **given).inline()


def _claim_statement() -> Any:
    """The first waiting row, with fresh rows of its priority unless it has been tried before."""
    row = jobs.alias()
    line = select(row.c.id).where(
        row.c.queue == bindparam("from_queue"),
        row.c.priority <= bindparam("lowest"),
        row.c.lease.is_(None),
    )
    line = line.order_by(row.c.priority, row.c.turn, row.c.id)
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
            lease_ends=Clock() + bindparam("seconds"),
            attempts=jobs.c.attempts + 1,
        )
        .returning(*(jobs.c[name] for name in Job._fields))
    )


_ENQUEUE, _CLAIM = _enqueue_statement(), _claim_statement()
_URGENT = select(jobs.c.id).where(jobs.c.queue == bindparam("of_queue"), _WAITING)
_URGENT = _URGENT.filter_by(priority=INTERACTIVE).order_by(jobs.c.turn).limit(1)
_UNFINISHED = select(jobs.c.subject, jobs.c.lease.is_not(None)).where(
    jobs.c.subject.in_(bindparam("subjects", expanding=True))
)


def enqueue(
    connection: Connection,
    queue: str,
    subject: str,
    payload: str = "",
    priority: int = INTERACTIVE,
    client: str = "",
) -> None:
    """Add a job within `Database.write`, which announces it after the commit."""
    enqueue_many(connection, queue, [(subject, payload, priority)], client)


def enqueue_many(
    connection: Connection, queue: str, work: Iterable[tuple[str, str, int]], client: str = ""
) -> None:
    """Add a job for each subject, payload and priority."""
    _insert(connection, queue, [(*job, client, request_id.get()) for job in work])


def pass_on(connection: Connection, queue: str, work: Iterable[tuple[Job, str]]) -> None:
    """Add the next stage of each job, with its new payload."""
    _insert(
        connection, queue, [(j.subject, p, j.priority, j.client, j.request_id) for j, p in work]
    )


def _insert(connection: Connection, queue: str, work: list[tuple[Any, ...]]) -> None:
    names = "subject", "payload", "with_priority", "for_client", "request_id"
    if work:
        common = {"to_queue": queue, "created_at": now()}
        connection.execute(_ENQUEUE, [dict(zip(names, job, strict=True)) | common for job in work])
        connection.info["queues"].add(queue)


def claim(
    connection: Connection, queue: str, most: int, lease: str, seconds: float, lowest: int = BULK
) -> list[Job]:
    values = {"from_queue": queue, "most": most, "new_lease": lease, "seconds": seconds}
    return sorted(Job(*row) for row in connection.execute(_CLAIM, values | {"lowest": lowest}))


def someone_waits(connection: Connection, queue: str) -> bool:
    return connection.scalar(_URGENT, {"of_queue": queue}) is not None


def renew(connection: Connection, lease: str, seconds: float) -> None:
    connection.execute(update(jobs).filter_by(lease=lease).values(lease_ends=Clock() + seconds))


def release(connection: Connection, lease: str) -> None:
    connection.execute(update(jobs).filter_by(lease=lease).values(lease=None, lease_ends=None))


def complete(connection: Connection, lease: str) -> set[int]:
    """Remove the rows that are still under this lease. Only their results may be stored."""
    return set(connection.scalars(delete(jobs).filter_by(lease=lease).returning(jobs.c.id)))


def withdraw(connection: Connection, subjects: Collection[str]) -> set[str]:
    """Remove these subjects' jobs, held or not, but for any that a worker is just now changing."""
    free = select(jobs.c.id).where(jobs.c.subject.in_(subjects)).with_for_update(skip_locked=True)
    gone = delete(jobs).where(jobs.c.id.in_(free)).returning(jobs.c.subject)
    return set(connection.scalars(gone))


def free_expired(connection: Connection) -> Sequence[str]:
    """Returns the queue of each job that was freed."""
    expired = select(jobs.c.id).where(_LEASED, jobs.c.lease_ends < Clock())
    freeing = update(jobs).where(jobs.c.id.in_(expired.with_for_update(skip_locked=True)))
    freeing = freeing.values(lease=None, lease_ends=None)
    return connection.scalars(freeing.returning(jobs.c.queue)).all()


def waiting_queues(connection: Connection) -> list[str]:
    return list(connection.scalars(select(jobs.c.queue).where(_WAITING).distinct()))


def unfinished(connection: Connection, subjects: Collection[str]) -> dict[str, bool]:
    """The subjects that still have a job, each with whether a worker holds it."""
    found = connection.execute(_UNFINISHED, {"subjects": list(subjects)})
    return {subject: bool(leased) for subject, leased in found}


def census(connection: Connection) -> Sequence[Row[Any]]:
    """For each `queue`, `priority`, `client` and `held`: how many `jobs`, and the `oldest`."""
    kind = (*jobs.c["queue", "priority", "client"], jobs.c.lease.is_not(None).label("held"))
    sums = func.count().label("jobs"), func.min(jobs.c.created_at).label("oldest")
    query: Any = select(*kind, *sums).group_by(*kind)
    return connection.execute(query).all()
