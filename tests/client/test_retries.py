"""Against a hosted API with no workers, so that whatever is ordered stays queued."""

import time

import httpx
import pytest

from tests.stack import Stack, free_port, redis_server
from topline.client import (
    Client,
    Forbidden,
    JobFailed,
    RateLimited,
    StillWaiting,
    Unauthorized,
    Unreachable,
    retries,
)

SECRET = "a long enough secret"


@pytest.fixture(scope="module")
def idle(tmp_path_factory, redis_installed):
    with redis_server() as broker:
        environment = {
            "TOPLINE_HOME": str(tmp_path_factory.mktemp("idle")),
            "TOPLINE_BROKER_URL": broker,
            "TOPLINE_ADMIN_SECRET": SECRET,
        }
        with Stack(environment, port=free_port()) as stack:
            yield stack


def holder(stack, deadline=60, **limits):
    new = {"name": "test", "scopes": ["songs"], **limits}
    admin = {"Authorization": f"Bearer {SECRET}"}
    key = httpx.post(f"{stack.url}/v1/keys", json=new, headers=admin).json()["key"]
    return Client(stack.url, key, deadline)


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that the client meant to sleep. `then` is what happens meanwhile."""

    class Clock(list):
        monotonic = staticmethod(time.monotonic)

        def then(self):
            pass

        def sleep(self, seconds):
            self.append(seconds)
            self.then()
            time.sleep(min(seconds, 0.2))

    monkeypatch.setattr(retries, "time", clock := Clock())
    return clock


def test_rights_are_refused_without_a_retry(idle, pauses):
    with Client(idle.url, "a guess") as stranger, pytest.raises(Unauthorized):
        stranger.me()
    with holder(idle) as client, pytest.raises(Forbidden, match="scope searches"):
        client.searches.start()
    assert pauses == []


def test_a_full_backlog_is_waited_out_for_as_long_as_the_server_asks(idle, pauses):
    with holder(idle, backlog=1) as client:
        first = client.submit()
        pauses.then = lambda: client.cancel(first)
        assert client.submit().status == "queued"
        assert 2 <= pauses[0] <= 2.1
        with pytest.raises(JobFailed, match="cancelled"):
            client.wait(first)


def test_a_quota_that_outlasts_the_deadline_is_raised_at_once(idle, pauses):
    with holder(idle, jobs_per_day=1) as client:
        client.submit()
        with pytest.raises(RateLimited) as refusal:
            client.submit()
    assert refusal.value.retry_after > 3600
    assert pauses == []


def test_work_that_outlasts_the_deadline_can_be_found_again(idle):
    with holder(idle, deadline=0) as client:
        with pytest.raises(StillWaiting) as late:
            client.compose()
        assert client.get(late.value.id).status == "queued"


def test_an_interrupted_order_cancels_its_batches(idle, monkeypatch):
    def interrupt(batch_id):
        raise KeyboardInterrupt

    with holder(idle, backlog=6) as client:
        monkeypatch.setattr(client.batches, "songs", interrupt)
        with pytest.raises(KeyboardInterrupt):
            next(client.compose_many(10**9))
        assert [(batch.total, batch.cancelled) for batch in client.batches] == [(3, 3), (3, 3)]


def test_progress_outlives_a_restart_and_a_dead_server_is_given_up(idle, pauses):
    with holder(idle) as client:
        batch = client.batches.submit([{}, {}])
        progress = client.batches.progress(batch.id)
        assert next(progress).status == "queued"
        idle.api.kill()
        idle.api.wait()
        with Client(idle.url, deadline=0.5) as hasty, pytest.raises(Unreachable):
            hasty.me()
        assert pauses[1] >= pauses[0]
        idle.api = idle.start("serve", "--port", str(httpx.URL(idle.url).port))
        client.batches.cancel(batch.id)
        assert [(state.status, state.cancelled) for state in progress] == [("done", 2)]
