"""A deployment on loopback whose supervisor does one thing: it restarts a process that ends."""

import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import httpx

from tests.stack import TOPLINE, Postgres, free_port, new_database, wait_until, with_settings
from topline.store.schema import new_id

LEASE = 3  # seconds; a tenth of the default, so that a run is short
_LIMITS = ("REQUESTS_PER_MINUTE", "JOBS_PER_DAY", "BACKLOG")


class Site(ExitStack):
    """The `doubled` service has two workers, and both have the flaw of `chaos_worker`."""

    def __init__(self, folder: Path, workers: Sequence[str], doubled: str) -> None:
        super().__init__()
        self.folder, self.secret = folder, new_id()
        self.postgres = self.enter_context(Postgres())
        self.database = new_database(self.postgres.url)
        self.redis_port, port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.environment = with_settings(
            {
                "OMP_NUM_THREADS": "1",
                "TOPLINE_HOME": str(folder),
                "TOPLINE_DATABASE_URL": self.database,
                "TOPLINE_BROKER_URL": f"redis://127.0.0.1:{self.redis_port}/0",
                "TOPLINE_ADMIN_SECRET": self.secret,
                "TOPLINE_LEASE_SECONDS": str(LEASE),
            }
            | {f"TOPLINE_{who}_{what}": "100000" for who in ("KEY", "VISITOR") for what in _LIMITS}
        )
        flawed = [sys.executable, "-m", "benchmarks.chaos_worker", "worker", doubled]
        pulsing = {name: [TOPLINE, "worker", name] for name in workers}
        pulsing |= {doubled: flawed, f"{doubled}-2": flawed, "sweeper": [TOPLINE, "sweeper"]}
        redis = ["redis-server", "--bind", "127.0.0.1", "--save", "", "--port"]
        self._pulses = {name: folder / f"{name}.pulse" for name in pulsing}
        self._commands = {
            "redis": [*redis, str(self.redis_port)],
            "api": [TOPLINE, "serve", "--port", str(port)],
            **{name: [*pulsing[name], "--pulse", str(at)] for name, at in self._pulses.items()},
        }
        self.deaths: Counter[str] = Counter()
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self) -> None:
        stop = threading.Event()
        self.callback(self._end_all)
        for name in self._commands:
            self._start(name)
        supervisor = threading.Thread(target=self._supervise, args=(stop,))
        supervisor.start()
        self.callback(supervisor.join)
        self.callback(stop.set)

    def wait_until_whole(self) -> None:
        def whole() -> bool:
            try:
                return (
                    all(process.poll() is None for process in self.processes.values())
                    and all(pulse.exists() for pulse in self._pulses.values())
                    and httpx.get(f"{self.url}/readyz", verify=False).is_success
                )
            except httpx.TransportError:
                return False

        wait_until(whole, 300, 0.1)

    def named(self, service: str) -> dict[int, str]:
        """The names of a service's processes, by their ids."""
        return {p.pid: name for name, p in self.processes.items() if name.split("-")[0] == service}

    def _start(self, name: str) -> None:
        if name in self._pulses:
            self._pulses[name].unlink(missing_ok=True)
        with (self.folder / f"{name}.log").open("ab") as log:
            self.processes[name] = subprocess.Popen(
                self._commands[name],
                env=self.environment,
                cwd=Path(__file__).parents[1],
                stdout=log,
                stderr=log,
            )

    def _supervise(self, stop: threading.Event) -> None:
        while not stop.wait(0.5):
            for name, process in self.processes.items():
                if process.poll() is not None:
                    self.deaths[name.split("-")[0]] += 1
                    self._start(name)

    def _end_all(self) -> None:
        for process in self.processes.values():
            process.kill()
            process.wait()
