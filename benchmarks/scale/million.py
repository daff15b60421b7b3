"""Reads and claims with a thousand stored songs, and with a million.

The songs are copies of one of two bars, which keeps the table under 2 GB.
"""

import hashlib
import random
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.report import Figure
from benchmarks.scale.hosted import WAIT, Caller, Site
from topline.jobs import rows
from topline.settings import Settings
from topline.store.database import Database

_COPYING = """
    INSERT INTO songs (id, status, request, document, owner, created_at, finished_at)
    SELECT md5(n::text), status, request, document,
           CASE WHEN n %% 2 = 0 THEN owner ELSE 'other ' || n %% 999 END,
           created_at - interval '30 days' + n * interval '1 second', finished_at
    FROM songs, generate_series(%s::int, %s::int - 1) AS n WHERE id = %s"""


def run() -> Iterator[Figure]:
    with Site() as site:
        client = site.caller(site.new_key(requests_per_minute=10**6))
        original = client("/v1/songs", {"form": "verse:2", "seed": 0}, **WAIT).json()["id"]
        db = Database(Settings(database_url=site.database_url))
        site.callback(db.engine.dispose)
        times = []
        for first, songs in ((0, 1000), (1000, 1_000_000)):
            site.sql.execute(_COPYING, (first, songs, original))
            site.sql.execute("VACUUM ANALYZE songs")  # now, and not during the measurement
            site.sql.execute("CHECKPOINT")
            times.append(_reads(client, songs) | {"claiming 128 jobs": _claim(db, 1000)})
        for name, few in times[0].items():
            yield Figure(f"{name}, a thousand stored", few, "ms")
            yield Figure(f"{name}, a million stored", times[1][name] / few, "× that", at_most=2)
        crowded = _claim(db, 100_000) / times[1]["claiming 128 jobs"]
        yield Figure("claiming from 100,000 waiting jobs, over from 1,000", crowded, "×", at_most=2)


def _reads(client: Caller, songs: int) -> dict[str, float]:
    chosen = (str(n).encode() for n in random.Random(0).sample(range(songs), 300))
    reads = [client(f"/v1/songs/{hashlib.md5(name).hexdigest()}") for name in chosen]
    pages, cursor = [], ""
    for _ in range(40):
        pages.append(client(f"/v1/songs?cursor={cursor}"))
        cursor = pages[-1].json()["next"] or ""
    short = [client("/v1/songs", {"form": "verse:2"}, **WAIT) for _ in range(40)]
    assert all(reply.json()["status"] == "done" for reply in reads + short)
    kinds = {
        "reading a song": reads,
        "a page of 50": pages,
        "a short song, request to result": short,
    }
    return {name: 1e3 * median(r.seconds for r in replies) for name, replies in kinds.items()}


def _claim(db: Database, waiting: int) -> float:
    """On a queue that no worker serves, and before Postgres has looked at the new rows."""
    times = []
    with db.write() as connection:
        rows.enqueue_many(connection, "idle", [(str(n), "", rows.BULK) for n in range(waiting)])
    for _ in range(40):
        began = time.perf_counter()
        with db.write() as connection:
            claimed = rows.claim(connection, "idle", 128, "lease", 30)
        times.append(time.perf_counter() - began)
        assert len(claimed) == 128
        with db.write() as connection:
            rows.complete(connection, "lease")
            rows.pass_on(connection, "idle", [(job, "") for job in claimed])
    with db.write() as connection:
        connection.execute(rows.jobs.delete())
    return 1e3 * median(times)
