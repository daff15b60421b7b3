from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from sqlalchemy import event, select

from tests.api.hosted import SECRET, TUNE, Host, made
from tests.stack import Stack, wait_until
from topline.jobs.rows import BULK, INTERACTIVE, jobs
from topline.store.allowances import Allowance, allowances, forget_full


def refused(response, status):
    assert response.status_code == status, response.text
    return int(response.headers["Retry-After"])


def priorities(db):
    with db.read() as connection:
        return list(connection.scalars(select(jobs.c.priority).order_by(jobs.c.id)))


def test_replicas_share_a_rate_limit(db):
    replicas = [Host(db, visitor_requests_per_minute=4) for _ in range(2)]
    statuses = [replicas[n % 2].visitor().get("/v1/me").status_code for n in range(6)]
    assert statuses == [200] * 4 + [429] * 2
    host = replicas[0]
    assert 1 <= refused(host.browser().post("/v1/songs"), 429) <= 15
    assert refused(host.holding("wrong").get("/v1/me"), 429)
    assert host.visitor().get("/v1/participation").status_code == 422
    assert host.visitor("203.0.113.2").get("/v1/me").is_success
    assert host.key().get("/v1/me").is_success


def test_an_ipv6_subscriber_is_one_visitor(db):
    host = Host(db, visitor_requests_per_minute=1)
    addresses = "2001:db8::1", "2001:db8::2", "2001:db8:1::1", "::ffff:203.0.113.1", "203.0.113.1"
    assert [host.visitor(a).get("/v1/me").status_code for a in addresses] == [
        200,
        429,
        200,
        200,
        429,
    ]


def test_a_quota_holds_in_a_race_and_a_retry_costs_nothing(db):
    replicas = [Host(db, visitor_jobs_per_day=5).visitor() for _ in range(2)]

    def post(number):
        return replicas[number % 2].post("/v1/songs", headers={"Idempotency-Key": str(number)})

    with replicas[0], replicas[1], ThreadPoolExecutor(6) as pool:
        first = list(pool.map(post, range(12)))
    assert Counter(response.status_code for response in first) == {202: 5, 429: 7}
    assert [post(n).status_code for n in range(12)] == [r.status_code for r in first]
    assert refused(post(99), 429) == pytest.approx(86_400 / 5, abs=600)
    assert len(priorities(db)) == 5


def test_each_kind_of_work_is_charged_and_a_refused_request_is_not(db):
    host = Host(db)
    key = host.key(jobs_per_day=20)
    assert key.post("/v1/songs", json={"model": "nobody"}).status_code == 422
    assert key.post("/v1/batches", json={"count": 21}).status_code == 422
    key.post("/v1/batches", json={"count": 3})
    key.post("/v1/searches")
    key.post("/v1/songs/edit", json={"song": TUNE})
    key.post("/v1/songs/upload", content=bytes(130 << 10))
    assert key.get("/v1/me").json()["jobs_left"] == 20 - 3 - 1 - 1 - 3


def test_an_allowance_fills_again_and_is_then_forgotten(db):
    def spend():
        with db.write() as connection:
            return Allowance("a", 2, 0.5).spend(connection, 2)

    def forgotten():
        with db.write() as connection:
            forget_full(connection)
            return not connection.execute(select(allowances)).all()

    assert spend() == 0
    wait_until(lambda: spend() == 0, seconds=20)
    wait_until(forgotten, seconds=20)


def test_a_backlog_is_bounded_until_some_of_it_is_done(db):
    host = Host(db, visitor_backlog=3)
    http = host.visitor()
    made(http.post("/v1/batches", json={"count": 3}))
    assert refused(http.post("/v1/songs"), 429)
    made(host.visitor("203.0.113.2").post("/v1/batches", json={"count": 3}))
    host.finish(2)
    wait_until(lambda: http.post("/v1/songs").is_success, seconds=20)


def test_a_full_queue_refuses_its_largest_client_first_and_never_a_visitor(db):
    host = Host(db, queue_limit=40)
    large, small = host.key(), host.key()
    for _ in range(2):
        made(large.post("/v1/batches", json={"count": 10}))
    assert refused(large.post("/v1/batches", json={"count": 10}), 503)
    made(small.post("/v1/batches", json={"count": 20}))
    assert refused(host.key().post("/v1/batches", json={"count": 2}), 503)
    made(host.visitor().post("/v1/songs"))


def test_asking_again_at_a_full_queue_costs_no_query_and_bars_nothing_else(db, monkeypatch):
    monkeypatch.setattr("topline.api.doorman.FRESH", 60)
    host, first, queries = Host(db, queue_limit=4), {"Idempotency-Key": "first"}, []
    eager = host.key()
    eager.headers["Prefer"] = ""
    song = made(eager.post("/v1/songs", headers=first))
    assert [eager.post("/v1/songs").status_code for _ in range(3)] == [202, 202, 503]
    event.listen(db.engine, "checkout", lambda *_: queries.append(1))
    assert refused(eager.post("/v1/songs"), 503)
    assert not queries
    assert made(eager.post("/v1/songs", headers=first)) == song
    assert queries
    made(eager.post("/v1/songs", headers={"Prefer": "wait=0.001"}))
    made(host.key().post("/v1/songs", headers={"Prefer": ""}))


def test_only_a_clients_first_few_songs_jump_the_queue(db):
    host = Host(db)
    patient, hasty = host.key(), host.key()
    for _ in range(2):
        patient.post("/v1/songs", headers={"Prefer": ""})
    for _ in range(18):
        hasty.post("/v1/songs")
    assert priorities(db) == [INTERACTIVE, BULK] + [INTERACTIVE] * 16 + [BULK] * 2


@pytest.mark.parametrize(
    ("proxies", "expected"),
    [
        ("", [403, 403, 403]),  # a proxy that the host forgot to name
        ("192.0.2.0/24", [200, 429, 429]),
        ("192.0.2.0/24, 127.0.0.1", [200, 200, 429]),
    ],
)
def test_only_a_named_proxy_may_say_who_the_client_is(home, proxies, expected):
    environment = {
        "TOPLINE_HOME": str(home),
        "TOPLINE_ADMIN_SECRET": SECRET,
        "TOPLINE_TRUSTED_PROXIES": proxies,
        "TOPLINE_VISITOR_REQUESTS_PER_MINUTE": "1",
        "TOPLINE_BROKER_URL": "memory://",  # so that no worker starts
    }
    chains = "203.0.113.1", "203.0.113.2", "203.0.113.3, 203.0.113.1"
    with Stack(environment) as stack:
        replies = [
            httpx.get(f"{stack.url}/v1/me", headers={"X-Forwarded-For": c}, timeout=60)
            for c in chains
        ]
    assert [reply.status_code for reply in replies] == expected
