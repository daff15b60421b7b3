"""The faults. Each is a context round a stretch of traffic, and raises if it could not strike."""

import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

import psycopg
import redis

from benchmarks.chaos_ledger import set_trap, trapped
from benchmarks.chaos_site import Site
from tests.stack import wait_until

_AFTER = 0.6  # seconds of traffic before a fault that needs no trap
_OUTAGE = 3  # seconds


@contextmanager
def _meanwhile(strike: Callable[[], object], after: float = _AFTER) -> Iterator[None]:
    def later() -> None:
        time.sleep(after)
        strike()

    with ThreadPoolExecutor(1) as pool:
        struck = pool.submit(later)
        yield
        struck.result()


@contextmanager
def kill(site: Site, name: str) -> Iterator[None]:
    with _meanwhile(site.processes[name].kill):
        yield


@contextmanager
def kill_at_work(site: Site, services: Sequence[str]) -> Iterator[None]:
    """A worker of each has done a batch, and has begun the transaction that would store it."""

    def strike(traps: psycopg.Connection, names: dict[int, str]) -> None:
        with traps:
            wait_until(lambda: trapped(traps) & names.keys())
            victim = site.processes[names[min(trapped(traps) & names.keys())]]
            victim.kill()
            victim.wait()

    with ExitStack() as strikes:
        for names in map(site.named, services):
            traps = psycopg.connect(site.database, autocommit=True)
            for pid in names:
                set_trap(traps, pid)
            strikes.enter_context(_meanwhile(partial(strike, traps, names), 0))
        yield


@contextmanager
def outlive_lease(site: Site, service: str) -> Iterator[None]:
    """A worker stalls until its twin has redone its batch, and then tries to store it too."""
    pids = list(site.named(service))
    with (
        psycopg.connect(site.database, autocommit=True) as one,
        psycopg.connect(site.database, autocommit=True) as other,
    ):
        traps = dict(zip(pids, (one, other), strict=True))
        for pid, connection in traps.items():
            set_trap(connection, pid)

        def free_the_twin() -> None:
            wait_until(lambda: trapped(one))
            del traps[min(trapped(one))]
            traps.popitem()[1].close()

        with _meanwhile(free_the_twin, 0):
            yield


@contextmanager
def flush_redis(site: Site) -> Iterator[None]:
    def strike() -> None:
        with redis.Redis("127.0.0.1", site.redis_port) as client:
            for _ in range(200):
                client.flushall()
                time.sleep(0.005)

    with _meanwhile(strike):
        yield


@contextmanager
def freeze_redis(site: Site) -> Iterator[None]:
    def strike() -> None:
        site.processes["redis"].send_signal(signal.SIGSTOP)
        time.sleep(_OUTAGE)
        site.processes["redis"].send_signal(signal.SIGCONT)

    with _meanwhile(strike):
        yield


@contextmanager
def crash_postgres(site: Site) -> Iterator[None]:
    def strike() -> None:
        site.postgres.crash()
        time.sleep(_OUTAGE)
        site.postgres.start()

    with _meanwhile(strike):
        yield


@contextmanager
def deliver_twice(site: Site) -> Iterator[None]:
    """Each message that a service pushes on one end of a queue is pushed on the other end too."""
    over, copies = threading.Event(), []
    with redis.Redis("127.0.0.1", site.redis_port) as client, client.monitor() as monitor:

        def echo() -> None:
            while not over.is_set():
                heard = monitor.next_command()
                if heard and heard["command"].startswith("LPUSH"):
                    _, queue, message = heard["command"].split(" ", 2)
                    copies.append(client.rpush(queue, message))

        with _meanwhile(echo, 0):
            try:
                yield
            finally:
                over.set()
                client.ping()  # something for the monitor to hear
    assert copies, "no message was seen"
