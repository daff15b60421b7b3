"""Signs of life from workers and the sweeper: a file for the supervisor, a name in Postgres."""

import contextlib
import os
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Connection, select, text
from sqlalchemy.exc import SQLAlchemyError

from topline.store.database import Database

_BEAT = 5  # seconds
_LIVING = text(f"""
    SELECT DISTINCT application_name FROM pg_stat_activity
    WHERE datname = current_database() AND application_name LIKE 'topline % %'
      AND state_change > clock_timestamp() - interval '{4 * _BEAT} seconds'
""")


def name_connections(service: str) -> None:
    """Label every connection that this process opens from now on."""
    os.environ["PGAPPNAME"] = f"topline {service} {os.getpid()}@{socket.gethostname()[-32:]}"


def show_life(db: Database, pulse: Path | None) -> None:
    """Each sign has a thread of its own, so the file stays fresh while the database is away."""

    def greet() -> None:
        with contextlib.suppress(SQLAlchemyError), db.read() as connection:
            connection.execute(select(1))

    def repeat(sign: Callable[[], None]) -> None:
        while True:
            time.sleep(_BEAT)
            with contextlib.suppress(OSError):  # a disk that is full now may not stay so
                sign()

    for sign in [greet, pulse.touch] if pulse else [greet]:
        sign()
        threading.Thread(target=repeat, args=(sign,), name="presence", daemon=True).start()


def living(connection: Connection) -> Counter[str]:
    """How many processes of each service have spoken to Postgres lately."""
    return Counter(name.split()[1] for name in connection.scalars(_LIVING))
