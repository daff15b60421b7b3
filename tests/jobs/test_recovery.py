"""Real processes on Postgres and Redis, and what happens when they go away."""

import httpx
import psycopg
import pytest

from tests.stack import Stack, free_port, new_database, redis_server, wait_until


@pytest.mark.usefixtures("redis_installed")
def test_no_accepted_song_is_lost_to_a_dead_broker_or_a_killed_worker(postgres, tmp_path):
    port = free_port()
    environment = {
        "TOPLINE_HOME": str(tmp_path),
        "TOPLINE_DATABASE_URL": new_database(postgres),
        "TOPLINE_BROKER_URL": f"redis://127.0.0.1:{port}/0",
        "TOPLINE_LEASE_SECONDS": "1.5",
    }
    with Stack(environment, ("structure",)) as stack, httpx.Client(base_url=stack.url) as client:
        accepted = [client.post("/v1/songs", json={"form": "verse:8 x64"}) for _ in range(4)]
        assert {response.status_code for response in accepted} == {202}  # with no Redis at all
        places = [response.headers["location"] for response in accepted]

        def statuses():
            return {client.get(place).json()["status"] for place in places}

        def drafts_wait():
            return "melody" in waiting_queues(environment["TOPLINE_DATABASE_URL"])

        with redis_server(port):
            wait_until(drafts_wait)
            doomed = stack.start("worker", "melody")
            wait_until(lambda: "running" in statuses())
            doomed.kill()
        assert "done" not in statuses()
        with redis_server(port):
            successor = stack.start("worker", "melody")
            wait_until(lambda: statuses() == {"done"})
            successor.terminate()
            assert successor.wait(30) == 0


def waiting_queues(url):
    with psycopg.connect(url) as connection:
        return [queue for (queue,) in connection.execute("SELECT queue FROM jobs")]
