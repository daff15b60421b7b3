"""Real Topline processes, Postgres and Redis on free loopback ports, for tests and benchmarks."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

import psycopg
import redis

TOPLINE = str(Path(sys.executable).with_name("topline"))
Environment = dict[str, str]


def postgres_programs() -> Path | None:
    """Debian keeps the server's programs off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    return Path(found).resolve().parent if found else None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_until(ready: Callable[[], object], seconds: float = 120, pause: float = 0.02) -> None:
    deadline = time.monotonic() + seconds
    while not ready():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not true after {seconds} s: {ready}")
        time.sleep(pause)


def _connects(connect: Callable[[], object]) -> bool:
    try:
        connect()
    except (psycopg.OperationalError, redis.ConnectionError):
        return False
    return True


@contextmanager
def ended(process: subprocess.Popen[str]) -> Iterator[subprocess.Popen[str]]:
    with process:
        try:
            yield process
        finally:
            process.kill()


class Postgres(ExitStack):
    """A throwaway server. `url` names no database."""

    def __init__(self, *options: str, password: str = "") -> None:
        super().__init__()
        self.port = free_port()
        self.url = f"postgresql://topline@127.0.0.1:{self.port}"
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        if self._user:
            shutil.chown(self._folder, self._user)
        (self._folder / "password").write_text(password)
        access = ["-A", "scram-sha-256", "--pwfile", "password"] if password else ["-A", "trust"]
        self._run("initdb", "-U", "topline", *access, "-E", "UTF8", "--no-sync")
        self._options = (
            f"-p {self.port} -h 127.0.0.1 -k '' -c max_connections=200 {' '.join(options)}"
        )
        self.start()
        self.callback(self.crash)

    def start(self) -> None:
        self._run("pg_ctl", "start", "-w", "-o", self._options, "-l", "log")

    def crash(self) -> None:
        """Stop with no checkpoint, so that the next start must replay the log."""
        if (self._folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-m", "immediate")

    def _run(self, program: str, *arguments: str) -> None:
        programs = postgres_programs()
        assert programs
        command = [str(programs / program), "-D", "data", *arguments]
        subprocess.run(
            command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL
        )


@contextmanager
def postgres_server() -> Iterator[str]:
    """The URL of a throwaway server, without a database's name."""
    with Postgres() as server:
        yield server.url


def new_database(server: str) -> str:
    name = f"topline_{time.monotonic_ns()}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}".encode())
    return f"{server}/{name}"


@contextmanager
def redis_server(port: int | None = None) -> Iterator[str]:
    port = port or free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with ended(subprocess.Popen(command, stdout=subprocess.DEVNULL, text=True)):
        with redis.Redis("127.0.0.1", port) as client:
            wait_until(lambda: _connects(client.ping))
        yield f"redis://127.0.0.1:{port}/0"


def with_settings(environment: Environment) -> Environment:
    """This process's environment, with these settings in place of the user's own."""
    inherited = {name: v for name, v in os.environ.items() if not name.startswith("TOPLINE_")}
    return inherited | environment


@contextmanager
def topline(
    environment: Environment, *arguments: str, log: TextIO | None = None
) -> Iterator[subprocess.Popen[str]]:
    process = subprocess.Popen(
        [TOPLINE, *arguments],
        env=with_settings(environment),
        stdout=subprocess.PIPE,
        stderr=log,
        text=True,
    )
    with ended(process):
        yield process


class Stack(ExitStack):
    """`topline serve`, and with a broker the sweeper and the named workers, each a process."""

    def __init__(
        self,
        environment: Environment,
        workers: tuple[str, ...] = (),
        port: int = 0,
        log: TextIO | None = None,
    ):
        super().__init__()
        self.environment, self._log = environment, log
        self.api = self.start("serve", "--port", str(port))
        self.workers = {name: self.start("worker", name) for name in workers}
        if "TOPLINE_BROKER_URL" in environment:
            self.sweeper = self.start("sweeper")
        assert self.api.stdout
        announced = re.search(r"http://\S+", self.api.stdout.readline())
        if not announced:
            self.close()
            raise RuntimeError("the server did not start")
        self.url = announced[0]

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        return self.enter_context(topline(self.environment, *arguments, log=self._log))
