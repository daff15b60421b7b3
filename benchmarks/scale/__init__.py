"""A hosted Topline under load: real processes, Postgres and Redis, all on loopback."""

from collections.abc import Iterator

from benchmarks.report import Figure
from benchmarks.scale import crowds, million, throughput


def run() -> Iterator[Figure]:
    for part in (throughput, crowds, million):
        yield from part.run()
