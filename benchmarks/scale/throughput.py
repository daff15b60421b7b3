"""Songs a second from HTTP to stored song, and where the CPU time goes."""

import time
from collections.abc import Generator, Iterator
from uuid import uuid4

from benchmarks.baseline import baseline_seconds_a_note
from benchmarks.report import Figure
from benchmarks.scale.hosted import Site


def run() -> Iterator[Figure]:
    with Site(batch_size=1) as site:
        alone = 100 / _seconds_for(site, 100, 1)
    yield Figure("one song a task", alone, "songs/s")
    with Site() as site:
        for name, each in (("a request a song", 1), ("batches of 1,000", 1000)):
            rate = yield from _measured(site, name, 2000, each)
            yield Figure(f"{name}: over one song a task", rate / alone, "×", at_least=5)
        stored = "(pg_total_relation_size('songs') + pg_total_relation_size('receipts'))::float"
        yield Figure(
            "a stored song, with indexes",
            site.ask(f"SELECT {stored} / count(*) FROM songs") / 1e3,
            "kB",
        )
        for service, megabytes in site.megabytes().items():
            goal = {"API": 200, "melody worker": 1000}.get(service)
            yield Figure(f"memory after that: {service}", megabytes, "MB", at_most=goal)


def _measured(site: Site, name: str, songs: int, each: int) -> Generator[Figure, None, float]:
    log_position = "SELECT (pg_current_wal_lsn() - '0/0')::float"
    before, logged = site.cpu_seconds(), site.ask(log_position)
    rate = songs / _seconds_for(site, songs, each)
    spent = {
        service: 1e3 * (s - before[service]) / songs for service, s in site.cpu_seconds().items()
    }
    yield Figure(name, rate, "songs/s")
    yield Figure(
        f"{name}: write-ahead log a song", (site.ask(log_position) - logged) / songs / 1e3, "kB"
    )
    for service, milliseconds in spent.items():
        yield Figure(f"{name}: CPU a song, {service}", milliseconds, "ms")
    notes = site.ask("SELECT avg(json_array_length(document::json -> 'melody'))::float FROM songs")
    baseline = 1e3 * notes * baseline_seconds_a_note()
    outside = sum(spent.values()) - spent["model"]
    yield Figure(f"{name}: all but the model", outside, "ms", at_most=13)
    yield Figure(
        f"{name}: that over the baseline sampler's song", outside / baseline, "×", at_most=0.25
    )
    return rate


def _seconds_for(site: Site, songs: int, each: int) -> float:
    client, done = site.caller(site.new_key()), "SELECT count(*) FROM songs WHERE status = 'done'"
    path, body = ("/v1/songs", {}) if each == 1 else ("/v1/batches", {"count": each})
    before, began = site.ask(done), time.perf_counter()
    for _ in range(songs // each):
        client(path, body, **{"Idempotency-Key": str(uuid4())}).json()
    site.drain()
    seconds = time.perf_counter() - began
    assert site.ask(done) - before == songs
    return seconds
