"""The database, the broker, and what the database knows of workers and queues."""

import time
from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import Connection, func, select, text
from sqlalchemy.exc import DBAPIError

from topline.cli.doctor.finding import Finding, Findings, fault_of
from topline.cli.services import WORKERS
from topline.errors import InputError
from topline.jobs.presence import living
from topline.jobs.rows import INTERACTIVE, census, jobs
from topline.settings import Settings
from topline.store.database import SQLITE_FILE, Database, revisions
from topline.store.schema import Clock, now

_STUCK = 60  # seconds of waiting with nobody at work
_SLOW = 10  # seconds that are too long for a person
_SERVED_BY = {"report": "study", "upload": "ingest"}
_POSTGRES = text("""
    SELECT pg_size_pretty(pg_database_size(current_database())),
           (SELECT sum(numbackends) FROM pg_stat_database),
           current_setting('max_connections')::int,
           'off' IN (current_setting('fsync'), current_setting('synchronous_commit'))
""")


def broker(settings: Settings) -> Findings:
    if settings.embedded:
        return
    from topline.jobs.broker import celery_app

    try:
        with celery_app(settings).connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except Exception as error:  # each broker has its own errors
        yield Finding(
            "fault",
            f"it does not answer, so accepted jobs wait: {error}",
            "start Redis, or correct TOPLINE_BROKER_URL",
        )
    else:
        yield Finding("ok", "it answers")


def through_database(settings: Settings) -> Iterator[tuple[str, Finding]]:
    file = settings.home.expanduser() / SQLITE_FILE
    try:
        if not (settings.database_url or file.exists()):
            yield "database", Finding("ok", f"{file} will be made when it is first needed")
            return
        db = Database(settings)
        with db.read() as connection:
            connection.detach()
            stored, newest = revisions(connection)
            if stored != newest:
                behind = f"its tables are at revision {stored or 'none'}, and {newest} is needed"
                yield "database", Finding("fault", behind, "back it up, and run `topline migrate`")
                return
            if settings.database_url:
                yield from (("database", finding) for finding in _postgres(connection, stored))
            else:
                size = f"{file.stat().st_size / 1e6:,.0f} MB"
                yield "database", Finding("ok", f"SQLite at revision {stored}, {size}")
            if settings.database_url and not settings.embedded:
                yield from (("workers", finding) for finding in _workers(connection))
            yield from (("queues", finding) for finding in _queues(connection, settings))
    except InputError as error:
        yield "database", fault_of(error)
    except (DBAPIError, OSError) as error:
        cause = str(getattr(error, "orig", error)).splitlines()[0]
        on_server = "start Postgres, or correct TOPLINE_DATABASE_URL"
        mend = on_server if settings.database_url else f"restore {file} from a backup"
        yield "database", Finding("fault", f"it cannot be read: {cause}", mend)


def _postgres(connection: Connection, revision: str) -> Findings:
    size, used, most, hasty = connection.execute(_POSTGRES).one()
    yield Finding("ok", f"Postgres at revision {revision}, {size}, {used} of {most} connections")
    if used > 0.8 * most:
        yield Finding("warning", "its connections are running out", "raise max_connections")
    if hasty:
        yield Finding(
            "warning",
            "it acknowledges before it writes, so a crash can lose accepted jobs",
            "turn fsync and synchronous_commit on",
        )


def _workers(connection: Connection) -> Findings:
    alive = living(connection)
    if alive:
        yield Finding("ok", ", ".join(f"{count} {name}" for name, count in sorted(alive.items())))
    for name in ("sweeper", *WORKERS):
        if not alive[name]:
            start = "sweeper" if name == "sweeper" else f"worker {name}"
            # A cluster keeps no trainer until there is something to train.
            yield Finding(
                "warning" if name == "train" else "fault",
                f"no {name} process is alive",
                f"start `topline {start}`, or read its log",
            )


def _queues(connection: Connection, settings: Settings) -> Findings:
    def start(command: str) -> str:
        return f"start or restart `topline {'serve' if settings.embedded else command}`"

    found = []
    if unserved := _unserved(connection):
        time.sleep(0.3)  # a busy worker holds nothing for a moment between two batches
        for queue, _ in sorted(unserved & _unserved(connection)):
            stuck = f"jobs have waited on {queue} for over {_STUCK} s, and nobody works on it"
            found.append(Finding("fault", stuck, start(f"worker {_SERVED_BY.get(queue, queue)}")))
    lines = census(connection)
    urgent = [row for row in lines if row.priority == INTERACTIVE and not row.held]
    slow = {row.queue for row in urgent if _age(row.oldest) > _SLOW}
    for queue in sorted(slow - {queue for queue, _ in unserved}):
        mend = f"add a `topline worker {_SERVED_BY.get(queue, queue)}`"
        found.append(Finding("warning", f"people wait over {_SLOW} s on {queue}", mend))
    lapsed = select(func.count()).where(jobs.c.lease_ends < Clock() - _SLOW)
    if count := connection.scalar(lapsed):
        found.append(Finding("fault", f"jobs held by dead workers: {count}", start("sweeper")))
    yield from found or [Finding("ok", f"{sum(row.jobs for row in lines):,} jobs, none stuck")]


def _unserved(connection: Connection) -> set[tuple[str, int]]:
    """The queues with an old job and none running, each with its length."""
    held, oldest = func.count(jobs.c.lease), func.min(jobs.c.created_at)
    idle = select(jobs.c.queue, func.count(), oldest).group_by(jobs.c.queue).having(held == 0)
    return {(queue, n) for queue, n, since in connection.execute(idle) if _age(since) > _STUCK}


def _age(moment: datetime) -> float:
    return (now() - moment).total_seconds()
