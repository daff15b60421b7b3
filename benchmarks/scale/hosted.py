"""The deployment under test, with its usual logging, and a client that takes little of the CPU."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

import psutil
import psycopg
import redis

from tests.stack import Postgres, Stack, ended, new_database, redis_server, with_settings

SECRET = "a secret for the benchmark"
WAIT = {"Prefer": "wait=60"}


class Reply(NamedTuple):
    status: int
    body: bytes
    seconds: float

    def json(self) -> Any:
        assert self.status < 300, self.body
        return json.loads(self.body)


class Caller:
    """One connection. `send` and `reply` are apart, so that one thread can hold many open."""

    def __init__(self, url: str, key: str | None) -> None:
        self._connection = HTTPConnection(url.removeprefix("http://"), timeout=120)
        self._headers = {"Content-Type": "application/json"}
        self._headers |= {"Authorization": f"Bearer {key}"} if key else {}
        self._began = 0.0

    def send(self, path: str, body: object = None, **headers: str) -> None:
        if time.perf_counter() - self._began > 3:  # the server may have closed it
            self.close()
        self._began = time.perf_counter()
        content = None if body is None else json.dumps(body).encode()
        self._connection.request(
            "POST" if content else "GET", path, content, self._headers | headers
        )

    def reply(self) -> Reply:
        response = self._connection.getresponse()
        return Reply(response.status, response.read(), time.perf_counter() - self._began)

    def __call__(self, path: str, body: object = None, **headers: str) -> Reply:
        self.send(path, body, **headers)
        return self.reply()

    def close(self) -> None:
        self._connection.close()


class Site(ExitStack):
    def __init__(self, *more_workers: str, **settings: object) -> None:
        super().__init__()
        home = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.database_url = new_database(self.enter_context(Postgres()).url)
        broker = self.enter_context(redis_server())
        settings |= {"home": home, "admin_secret": SECRET, "device": "cpu"}
        settings |= {"database_url": self.database_url, "broker_url": broker}
        environment = {f"TOPLINE_{name.upper()}": str(v) for name, v in settings.items()}
        log = self.enter_context((home / "log").open("w"))
        stack = self.enter_context(Stack(environment, ("structure", *more_workers), log=log))
        self._model_clock = home / "model seconds"
        command = [
            sys.executable,
            str(Path(__file__).with_name("timed_worker.py")),
            str(self._model_clock),
        ]
        melody = subprocess.Popen(command, env=with_settings(environment), stderr=log, text=True)
        self.url, self.sql = (
            stack.url,
            self.enter_context(psycopg.connect(self.database_url, autocommit=True)),
        )
        with redis.Redis.from_url(broker) as client:
            redis_id = client.info()["process_id"]
        ids = {
            "API": stack.api.pid,
            "structure worker": stack.workers["structure"].pid,
            "melody worker": self.enter_context(ended(melody)).pid,
            "sweeper": stack.sweeper.pid,
            "Postgres": psutil.Process(self.sql.info.backend_pid).ppid(),
            "Redis": redis_id,
        }
        self.processes = {name: psutil.Process(pid) for name, pid in ids.items()}
        for _ in range(3):
            assert self.caller(SECRET)("/v1/songs", {}, **WAIT).json()["status"] == "done"

    def caller(self, key: str | None = None) -> Caller:
        return self.enter_context(closing(Caller(self.url, key)))

    def new_key(self, **limits: int) -> str:
        return str(self.caller(SECRET)("/v1/keys", {"name": "load", **limits}).json()["key"])

    def ask(self, query: str) -> Any:
        return self.sql.execute(query.encode()).fetchall()[0][0]

    def drain(self) -> None:
        while self.ask("SELECT exists(SELECT FROM jobs)"):
            time.sleep(0.05)

    def cpu_seconds(self) -> dict[str, float]:
        """Of each service with its children, and apart from them of the melody model."""
        spent = {
            name: sum(sum(p.cpu_times()[:4]) for p in (process, *process.children()))
            for name, process in self.processes.items()
        }
        model = sum(map(float, self._model_clock.read_text().split()))
        return spent | {"melody worker": spent["melody worker"] - model, "model": model}

    def megabytes(self) -> dict[str, float]:
        ours = {name: p for name, p in self.processes.items() if name != "Postgres"}
        return {name: process.memory_info().rss / 1e6 for name, process in ours.items()}
