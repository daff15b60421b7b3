"""Running totals of the work done. They are rows, so that no worker's death loses them."""

from collections.abc import Sequence
from typing import Any, Literal

from sqlalchemy import BigInteger, Column, Connection, Double, Row, Table, Text, select

from topline.store.database import upsert
from topline.store.schema import metadata

Outcome = Literal["done", "retried", "failed", "expired"]
# The bounds of the histograms. The last is as good as infinite.
SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256, 1e9)
SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120, 1e9)

totals = Table(
    "job_totals",
    metadata,
    Column("queue", Text, primary_key=True),
    Column("outcome", Text, primary_key=True),
    Column("most_jobs", Double, primary_key=True),
    Column("most_seconds", Double, primary_key=True),
    Column("batches", BigInteger, nullable=False),
    Column("jobs", BigInteger, nullable=False),
    Column("seconds", Double, nullable=False),
)


def count_batch(
    connection: Connection, queue: str, outcome: Outcome, jobs: int, seconds: float = 0
) -> None:
    """Call it last in a transaction: workers share the row, and hold it until they commit."""
    kind = {
        "queue": queue,
        "outcome": outcome,
        "most_jobs": next(bound for bound in SIZES if jobs <= bound),
        "most_seconds": next(bound for bound in SECONDS if seconds <= bound),
    }
    more = {"batches": 1, "jobs": jobs, "seconds": seconds}
    insert = upsert(connection, totals)
    sums = {name: totals.c[name] + insert.excluded[name] for name in more}
    connection.execute(insert.on_conflict_do_update(index_elements=kind, set_=sums), kind | more)


def all_totals(connection: Connection) -> Sequence[Row[Any]]:
    return connection.execute(select(totals)).all()
