"""Real workers on Postgres and Redis, and how they stop. `make chaos` has the violent cases."""

import subprocess
import time
from contextlib import ExitStack

import psycopg
import pytest
import redis

from tests.songs import song_of
from tests.stack import free_port, new_database, redis_server, topline, wait_until
from topline.jobs.rows import enqueue
from topline.settings import Settings
from topline.store.database import open_database
from topline.store.renders import reserve_render
from topline.store.songs import add_finished_song

pytestmark = pytest.mark.usefixtures("redis_installed")


class Renders(ExitStack):
    """Two jobs wait. The song's table is locked, so a worker stalls in the first until `go`."""

    def __init__(self, url):
        super().__init__()
        self.port = free_port()
        self.environment = {
            "TOPLINE_DATABASE_URL": url,
            "TOPLINE_BROKER_URL": f"redis://127.0.0.1:{self.port}/0",
        }
        self._db = open_database(Settings(database_url=url))
        self.callback(self._db.engine.dispose)
        with self._db.write() as connection:
            add_finished_song(connection, "song", song_of())
        self.ask("song.json")
        self.ask("song.musicxml")
        self._watcher = self.enter_context(psycopg.connect(url, autocommit=True))
        locker = self.enter_context(psycopg.connect(url))
        locker.execute("LOCK songs")
        self.go = locker.rollback

    def ask(self, name):
        with self._db.write() as connection:
            reserve_render(connection, name, "song")
            enqueue(connection, "render", name)

    def start(self, *arguments):
        return self.enter_context(topline(self.environment, *arguments))

    def attempts(self):
        return [n for (n,) in self._watcher.execute("SELECT attempts FROM jobs ORDER BY id")]

    def made(self):
        return self._watcher.execute("SELECT name FROM renders WHERE size > 0").fetchall()


@pytest.fixture
def renders(postgres):
    with Renders(new_database(postgres)) as renders:
        yield renders


@pytest.mark.parametrize("embedded", [False, True])
def test_on_sigterm_a_worker_stores_its_batch_and_claims_no_other(renders, embedded):
    if embedded:
        del renders.environment["TOPLINE_BROKER_URL"]
    with redis_server(renders.port):
        worker = renders.start(*(["serve", "--port", "0"] if embedded else ["worker", "render"]))
        wait_until(lambda: renders.attempts() == [1, 0])
        worker.terminate()
        with pytest.raises(subprocess.TimeoutExpired):
            worker.wait(1)
        renders.go()
        assert worker.wait(30) == 0
    assert (renders.made(), renders.attempts()) == ([("song.json",)], [0])


def test_a_worker_that_hangs_in_a_batch_ends_itself(renders):
    with redis_server(renders.port):
        assert renders.start("worker", "render", "--timeout", "1").wait(60) == 1
    assert renders.attempts() == [1, 0]


def test_a_worker_goes_on_after_redis_froze_while_it_held_a_message(renders):
    with redis_server(renders.port), redis.Redis("127.0.0.1", renders.port) as client:
        renders.start("worker", "render")
        renders.start("sweeper")
        wait_until(lambda: renders.attempts() == [1, 0])
        client.client_pause(4000)
        renders.go()
        wait_until(lambda: len(renders.made()) == 2)
        client.ping()  # is answered when the pause ends
        renders.ask("song.mid")
        wait_until(lambda: len(renders.made()) == 3, 30)


def test_workers_started_before_redis_are_healthy_and_can_stop_or_go_on(renders, tmp_path):
    renders.go()
    pulses = [tmp_path / name for name in "ab"]
    leaver, _ = (renders.start("worker", "render", "--pulse", str(pulse)) for pulse in pulses)
    renders.start("sweeper")
    wait_until(lambda: all(pulse.exists() for pulse in pulses))
    time.sleep(1)  # by now it is waiting for Redis
    leaver.terminate()
    assert leaver.wait(30) == 0
    with redis_server(renders.port):
        wait_until(lambda: len(renders.made()) == 2)
