"""Batches, cancelling, pages, caching and events."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.api.hosted import TUNE, Host, made
from tests.stack import wait_until
from topline.settings import Settings
from topline.store.database import open_database
from topline.store.renders import find_render, reserve_render

WAIT = {"Prefer": "wait=60"}


@pytest.fixture
def host(db):
    return Host(db)


def pages(http, path, limit, **headers):
    cursor = ""
    while cursor is not None:
        page = http.get(path, params={"limit": limit, "cursor": cursor}, headers=headers).json()
        yield page["items"]
        cursor = page["next"]


def events(http, path):
    with http.stream("GET", f"{path}/events") as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        fields = [line.split(": ", 1) for line in stream.iter_lines() if line[:1].isalpha()]
    names = [value for name, value in fields if name == "event"]
    return names, [json.loads(value) for name, value in fields if name == "data"]


def test_a_batch_gives_the_songs_of_its_seeds_in_order(client):
    options = {"seed": 5, "form": "verse:4"}
    path = client.post("/v1/batches", json={"count": 5, "options": options}).headers["location"]
    names, states = events(client, path)
    assert (names[-1], states[-1]["done"], states[-1]["status"]) == ("end", 5, "done")
    songs = [item["song"] for page in pages(client, f"{path}/songs", 2, **WAIT) for item in page]
    assert [song["origin"]["seed"] for song in songs] == [5, 6, 7, 8, 9]
    alone = client.post("/v1/songs", json=options | {"seed": 7}, headers=WAIT)
    assert alone.json()["song"] == songs[2]


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "songs"),
        ({"count": 1001}, "count"),
        ({"count": 1, "songs": [{}]}, "songs"),
        ({"songs": [{}, {"key": "H"}]}, "songs.1.key"),
        ({"songs": [{}, {"model": "nobody"}]}, "model"),
    ],
)
def test_a_wrong_batch_is_refused_whole(home, body, field):
    http = Host(open_database(Settings(home=home))).admin
    assert http.post("/v1/batches", json=body).json()["field"] == field
    assert http.get("/v1/songs").json()["items"] == http.get("/v1/batches").json()["items"] == []


def test_cancelling_a_batch_keeps_what_is_done(host):
    http = host.key()
    path = f"/v1/batches/{made(http.post('/v1/batches', json={'count': 5}))}"
    host.finish(2)
    assert http.get(path).json()["status"] == "running"
    state = http.post(f"{path}/cancel").json()
    assert (state["status"], state["done"], state["cancelled"]) == ("done", 2, 3)
    first, *_, last = (f"/v1/songs/{s['id']}" for s in http.get(f"{path}/songs").json()["items"])
    assert [http.post(f"{song}/cancel").status_code for song in (first, last)] == [409, 200]
    assert "cancelled" in http.get(f"{last}.mid").json()["detail"]
    assert (
        'topline_queue_depth{priority="bulk",queue="structure"} 0'
        in host.admin.get("/metrics").text
    )


@pytest.mark.parametrize("kind", ["songs", "batches"])
def test_events_follow_the_work_to_its_end(host, kind):
    with host.key() as http, ThreadPoolExecutor(1) as pool:
        body = {"count": 2} if kind == "batches" else {}
        stream = pool.submit(events, http, http.post(f"/v1/{kind}", json=body).headers["location"])
        for _ in range(body.get("count", 1)):
            wait_until(lambda: len(host.app.state.waiter))
            waits = set(host.app.state.waiter._waiting)
            host.finish(1)
            wait_until(lambda waits=waits: not waits & set(host.app.state.waiter._waiting))
        names, states = stream.result(60)
    assert (names[0], names[-1], names.count("end")) == ("progress", "end", 1)
    assert (states[0]["status"], states[-1]["status"]) == ("queued", "done")
    if kind == "batches":
        assert 1 in [state["done"] for state in states]
    assert http.get(f"/v1/{kind}/{'0' * 32}/events").status_code == 404


def test_pages_neither_skip_nor_repeat_while_songs_come_and_go(host):
    http = host.key()
    oldest = made(http.post("/v1/songs"))
    http.post("/v1/batches", json={"count": 6})  # these share one moment
    seen = []
    for page in pages(http, "/v1/songs", 2):
        seen += [item["id"] for item in page]
        http.post("/v1/songs")
        http.delete(f"/v1/songs/{seen[-1]}")
    assert (len(seen), len(set(seen)), seen[-1]) == (7, 7, oldest)
    assert http.get("/v1/songs?cursor=x").json()["field"] == "cursor"


def test_only_a_finished_song_is_cached_and_a_deleted_one_is_gone(host):
    http = host.key()
    assert (
        http.get(f"/v1/songs/{made(http.post('/v1/songs'))}").headers["cache-control"] == "no-store"
    )
    song = made(http.post("/v1/songs/edit", json={"song": TUNE}))
    tags = {}
    for path in (f"/v1/songs/{song}", f"/v1/songs/{song}.mid"):
        headers = http.get(path).headers
        assert "immutable" in headers["cache-control"]
        tags[path] = {"If-None-Match": headers["etag"]}
        assert http.get(path, headers=tags[path]).status_code == 304
    assert http.get(f"/v1/songs/{song}.musicxml", headers=tags[path]).status_code == 200
    with host.db.write() as connection:
        reserve_render(connection, f"{song}.mp3", song)
    assert http.delete(f"/v1/songs/{song}").status_code == 204
    assert {http.get(path, headers=tag).status_code for path, tag in tags.items()} == {404}
    with host.db.read() as connection:
        assert not find_render(connection, f"{song}.mp3")


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("batches", {"count": 2}),
        ("searches", {}),
        ("songs/edit", {"song": TUNE}),
        ("songs/upload", TUNE),
    ],
)
def test_whatever_is_made_is_made_once_for_a_key(host, path, body):
    http, key = host.key(), {"Idempotency-Key": "k"}
    assert len({made(http.post(f"/v1/{path}", json=body, headers=key)) for _ in range(2)}) == 1
    assert http.post("/v1/songs", headers=key).json()["field"] == "Idempotency-Key"
