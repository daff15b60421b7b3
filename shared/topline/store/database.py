"""Connections and transactions, alike on SQLite and Postgres."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, make_url, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError

from topline.errors import InputError
from topline.settings import Settings

SQLITE_FILE = "topline.db"
_MIGRATIONS = Path(__file__).with_name("migrations")
_MIGRATION_LOCK = 0x70_9117E
# Without these, a server that vanishes in a failover is waited for for two hours.
_KEEPALIVES = {"keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}


class Database:
    """`announce` is called, after a commit, with each queue to which that commit added jobs."""

    def __init__(self, settings: Settings, announce: Callable[[str], None] = lambda queue: None):
        self.settings = settings
        self.announce = announce
        self.engine = _engine(settings)
        self._is_sqlite = self.engine.dialect.name == "sqlite"
        # Saves two trips a read, and the rollback at which psycopg drops its prepared statements.
        self._reader = self.engine.execution_options(isolation_level="AUTOCOMMIT")
        # SQLite's own wait for its one write lock sleeps in steps of up to 100 ms.
        self._writer: AbstractContextManager[Any] = (
            threading.Lock() if self._is_sqlite else nullcontext()
        )

    def read(self, streaming: bool = False) -> Connection:
        """A connection for a `with` block. Only for `streaming` rows is it in a transaction."""
        return (self.engine if streaming or self._is_sqlite else self._reader).connect()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. On SQLite it is the only one writing, so what it reads stays true."""
        with self._writer, self.engine.begin() as connection:
            if self._is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            queues: set[str] = set()
            connection.info["queues"] = queues
            yield connection
        for queue in queues:
            self.announce(queue)

    def migrate(self, revision: str = "head") -> None:
        """Bring the tables up to date. Several processes may call this at once."""
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        with self._writer, self.engine.begin() as connection:
            if self._is_sqlite:
                # It alters a table by dropping it for a copy, which would cascade to others' rows.
                connection.detach()
                connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
            revisions(connection)
            config.attributes["connection"] = connection
            command.upgrade(config, revision)


def revisions(connection: Connection) -> tuple[str | None, str]:
    """That of the tables, and the newest known. Tables from a later release are refused."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory

    known = [script.revision for script in ScriptDirectory(_MIGRATIONS).walk_revisions()]
    stored = MigrationContext.configure(connection).get_current_revision()
    if stored and stored not in known:
        raise InputError(
            "database",
            f"a newer Topline has brought it to revision {stored}, and this one knows only up to "
            f"{known[0]}; run the newer one, or restore a backup from before the upgrade",
        )
    return stored, known[0]


def open_database(
    settings: Settings, announce: Callable[[str], None] = lambda queue: None
) -> Database:
    database = Database(settings, announce)
    database.migrate()
    return database


def upsert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return upsert_in(connection.dialect.name, table)


def upsert_in(dialect: str, table: Table) -> postgresql.Insert | sqlite.Insert:
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


def _engine(settings: Settings) -> Engine:
    if settings.database_url is None:
        url = URL.create("sqlite", database=str(settings.folder() / SQLITE_FILE))
        engine = create_engine(url, connect_args={"timeout": 30}, max_overflow=-1)
        event.listen(engine, "connect", _prepare_sqlite)
        return engine
    try:
        url = make_url(settings.database_url)
        if url.get_backend_name() not in ("postgres", "postgresql"):
            raise ValueError
    except (ArgumentError, ValueError):
        raise InputError(
            "TOPLINE_DATABASE_URL", "write it as postgresql://user:password@host/database"
        ) from None
    engine = create_engine(
        url.set(drivername="postgresql+psycopg"),
        pool_pre_ping=True,
        pool_size=10,
        connect_args={"connect_timeout": 5, **_KEEPALIVES},
    )
    event.listen(engine, "connect", _prepare_postgres)
    return engine


def _prepare_postgres(connection: Any, _record: object) -> None:
    # A plan kept from when the queue was empty would read all of a backlog for each new job.
    connection.execute("SET plan_cache_mode = force_custom_plan")
    connection.commit()


def _prepare_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # `write` begins transactions itself
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")
