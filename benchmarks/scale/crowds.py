"""What others feel of a bulk backlog, twice the load that can be served, and many who wait."""

import re
import resource
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.report import Figure
from benchmarks.scale.hosted import SECRET, WAIT, Reply, Site
from tests.stack import wait_until

_WAITING = 1000


def run() -> Iterator[Figure]:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(4 * _WAITING, most_files), most_files))
    with Site("preference") as site:
        yield from _behind_a_backlog(site)
        yield from _waiting(site)
    with Site(queue_limit=1000) as site:
        yield from _overloaded(site)


def _p95(replies: list[Reply]) -> float:
    return 1e3 * float(np.quantile([reply.seconds for reply in replies], 0.95))


def _visit(site: Site) -> dict[str, float]:
    visitor, pauses = site.caller(), np.random.default_rng(0)
    songs, rounds, state = [], [], visitor("/v1/searches", {"seed": 0}).json()
    for seed in range(50):
        time.sleep(pauses.uniform(0, 0.1))
        songs.append(visitor("/v1/songs", {"seed": seed}, **WAIT))
        assert songs[-1].json()["status"] == "done"
        choice = {"round": state["round"], "candidate": state["candidates"][seed % 4]["id"]}
        rounds.append(visitor(f"/v1/searches/{state['id']}/choices", choice))
        state = rounds[-1].json()
    return {"a visitor's song": _p95(songs), "a search round": _p95(rounds)}


def _behind_a_backlog(site: Site) -> Iterator[Figure]:
    idle, bulk = _visit(site), site.caller(site.new_key())
    batches = [bulk("/v1/batches", {"count": 1000}) for _ in range(10)]
    yield Figure("accepting a batch of 1,000: p95", _p95(batches), "ms")
    for name, busy in _visit(site).items():
        yield Figure(f"{name}, idle: p95", idle[name], "ms")
        yield Figure(f"{name}, behind 10,000 songs: p95", busy, "ms")
        yield Figure(f"{name}: the one over the other", busy / idle[name], "×", at_most=3)
    second = site.caller(site.new_key())("/v1/batches", {"count": 100}, **WAIT)
    assert second.json()["done"] == 100
    assert site.ask("SELECT count(*) FROM jobs") > 5000
    yield Figure("a second client's 100 songs, behind them", second.seconds, "s")
    for batch in batches:
        bulk(f"/v1/batches/{batch.json()['id']}/cancel", {}).json()


def _waiting(site: Site) -> Iterator[Figure]:
    """The worker is held still until all of them are waiting."""
    admin, key = site.caller(SECRET), site.new_key()
    clients = [site.caller(key) for _ in range(_WAITING)]
    site.processes["melody worker"].suspend()
    for client in clients:
        client.send("/v1/songs", {}, **WAIT)
    wait_until(lambda: re.search(rb"topline_http_waiting %d\b" % _WAITING, admin("/metrics").body))
    in_use = "SELECT count(*) FROM pg_stat_activity WHERE state ~ 'active|transaction'"
    others = [admin("/v1/me") for _ in range(100)]
    yield Figure("1,000 waiting: another request's p95", _p95(others), "ms")
    yield Figure("1,000 waiting: connections in use", site.ask(in_use) - 1)
    yield Figure("1,000 waiting: the API's memory", site.megabytes()["API"], "MB")
    site.processes["melody worker"].resume()
    served = sum(client.reply().json()["status"] == "done" for client in clients)
    yield Figure("1,000 waiting: given their song", served, at_least=_WAITING)


def _overloaded(site: Site, turns: int = 6, seconds: float = 10) -> Iterator[Figure]:
    """Capacity and overload take turns, since a machine's speed drifts."""
    client = site.caller(site.new_key(requests_per_minute=10**6))
    replies: list[Reply] = []

    def work_done() -> np.ndarray:
        """Songs so far, and when the last batch of them was stored."""
        last = "SELECT date_part('epoch', max(finished_at)) FROM songs"
        return np.array(site.ask(f"SELECT array[count(finished_at), ({last})] FROM songs"))

    def feed() -> np.ndarray:
        """Capacity is what the worker does when it never runs dry, and requests are few."""
        first, began = work_done(), time.perf_counter()
        while time.perf_counter() - began < seconds:
            if site.ask("SELECT count(*) FROM jobs") <= 400:
                client("/v1/batches", {"count": 100})
            time.sleep(0.2)
        return np.asarray(work_done() - first)

    def offer(rate: float) -> np.ndarray:
        first, began = work_done(), time.perf_counter()
        for number in range(int(rate * seconds)):
            time.sleep(max(0, began + number / rate - time.perf_counter()))
            replies.append(client("/v1/songs", {}))
        assert time.perf_counter() - began < 1.05 * seconds, "the load could not be offered"
        return np.asarray(work_done() - first)

    feed()
    fed, offered, memory = [], [], []
    for _ in range(turns):
        fed.append(feed())
        offered.append(offer(2 * np.divide(*fed[-1])))
        memory.append(sum(site.megabytes().values()))
    capacity, rate = np.divide(*np.sum(fed, 0)), np.divide(*np.sum(offered, 0))
    refusals = [reply for reply in replies if reply.status == 503]
    assert {reply.status for reply in replies} == {202, 503}
    yield Figure("capacity", capacity, "songs/s")
    yield Figure("twice capacity: refused", 100 * len(refusals) / len(replies), "%")
    yield Figure("twice capacity: a refusal's p95", _p95(refusals), "ms")
    yield Figure("twice capacity: throughput over capacity", rate / capacity, "×", at_least=0.9)
    grown = memory[-1] / memory[0]
    yield Figure("twice capacity: memory, last turn over first", grown, "×", at_most=1.05)
