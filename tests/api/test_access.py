"""Who may do what. Every route must be in one of the lists below, or it counts as the admin's."""

import re

import pytest
from sqlalchemy import select

from tests.api.hosted import TUNE, Host, made
from topline.music.search import Search
from topline.store.keys import keys
from topline.store.searches import add_search

OPEN = re.compile(
    r"""GET\ /(healthz|readyz|v1/me|v1/game|v1/models.*|v1/sounds/.*)
      | \w+\ /v1/(participation.*|game/rounds.*|arrangements)""",
    re.VERBOSE,
)
BY_LINK = re.compile(r"GET /v1/(songs/\{song_id\}.*|scores/\{score_id\})")
MAKING = re.compile(r"POST /v1/(songs(/\w+)?|scores|batches|searches)")
LISTING = re.compile(r"GET /v1/(songs|batches|searches)")
OWNERS = re.compile(r"(POST|DELETE) /v1/songs/\{song_id\}.*|\w+ /v1/(batches|searches)/\{.*")


def routes(host, kind=None):
    paths = host.app.openapi()["paths"]
    every = [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods]
    known = (OPEN, BY_LINK, MAKING, LISTING, OWNERS)
    if kind:
        return [route for route in every if kind.fullmatch(route)]
    return [route for route in every if not any(k.fullmatch(route) for k in known)]


def call(http, route, **ids):
    method, path = route.split()
    return http.request(method, re.sub(r"\{(\w+)\}", lambda m: ids.get(m[1], "csv"), path))


def belongings(http):
    return {
        "song_id": made(http.post("/v1/songs/upload", content=b"MThd")),
        "batch_id": made(http.post("/v1/batches", json={"count": 2})),
        "search_id": made(http.post("/v1/searches")),
    }


@pytest.fixture
def host(db):
    return Host(db)


def test_every_other_route_needs_admin_rights(host):
    private, visitor, key = routes(host), host.browser(), host.key()
    assert {"GET /metrics", "GET /v1/corpora", "POST /v1/models", "GET /v1/studies"} < set(private)
    assert {route: call(visitor, route).status_code for route in private} == dict.fromkeys(
        private, 401
    )
    assert {route: call(key, route).status_code for route in private} == dict.fromkeys(private, 403)
    assert host.key(scopes=["admin"]).get("/v1/studies").status_code == 200
    watcher = host.key(scopes=["metrics"])
    assert watcher.get("/metrics").status_code == 200
    for route in routes(host, MAKING) + routes(host, LISTING):
        assert call(watcher, route).status_code == 403, route


@pytest.mark.parametrize("kind", ["key", "browser", "visitor"])
def test_nobody_lists_or_changes_anothers(host, kind):
    owner = getattr(host, kind)()
    ids = belongings(owner)
    others = [host.key(), host.browser(), host.visitor("203.0.113.2")]
    for other in others:
        for route in routes(host, OWNERS):
            assert call(other, route, **ids).status_code in (401, 403), route
        for route in routes(host, LISTING):
            assert call(other, route).json().get("items", []) == [], route
    assert owner.get(f"/v1/songs/{ids['song_id']}").json()["status"] == "queued"
    assert owner.get(f"/v1/batches/{ids['batch_id']}").json()["status"] == "queued"
    assert owner.post(f"/v1/songs/{ids['song_id']}/cancel").status_code == 200
    assert owner.delete(f"/v1/searches/{ids['search_id']}").status_code == 204


def test_owners_list_their_own_but_an_address_is_not_enough(host):
    for http in (host.key(), host.browser()):
        ids = belongings(http)
        for route, name in zip(("songs", "batches", "searches"), ids, strict=True):
            assert ids[name] in [item["id"] for item in http.get(f"/v1/{route}").json()["items"]]
    script = host.visitor()
    song = made(script.post("/v1/songs"))
    assert (
        script.get("/v1/songs").status_code == script.delete(f"/v1/songs/{song}").status_code == 401
    )


def test_a_song_can_be_read_and_reworked_by_whoever_has_its_link(host):
    song = made(host.key().post("/v1/songs/edit", json={"song": TUNE}))
    friend = host.visitor()
    assert friend.get(f"/v1/songs/{song}.mid").status_code == 200
    assert friend.post("/v1/songs/rewrite", json={"song": song}).json()["parent"] == song


def test_a_studys_search_is_open_to_its_participant_who_cannot_delete_it(host):
    with host.db.write() as connection:
        path = f"/v1/searches/{add_search(connection, Search())}"
    participant = Host(host.db, visitor_jobs_per_day=0).visitor()
    assert participant.get(path).status_code == 202
    assert participant.delete(path).status_code == 403
    assert participant.post("/v1/searches").status_code == 401


def test_an_idempotency_key_is_its_senders_own(host):
    same = {"Idempotency-Key": "1"}
    callers = [host.key(), host.key(), host.browser(), host.visitor()]
    first = [made(http.post("/v1/songs", headers=same)) for http in callers]
    assert len(set(first)) == len(callers)
    assert [made(http.post("/v1/songs", headers=same)) for http in callers] == first


def test_a_key_is_stored_hashed_and_revoked_at_once_on_every_replica(host):
    new = host.admin.post("/v1/keys", json={"name": "shop"}).json()
    elsewhere = Host(host.db).holding(new["key"])
    song = made(elsewhere.post("/v1/songs"))
    with host.db.read() as connection:
        stored = str(connection.execute(select(keys)).all())
    assert new["key"][-20:] not in stored + host.admin.get("/v1/keys").text
    successor = host.key(succeeds=new["id"])
    assert host.admin.delete(f"/v1/keys/{new['id']}").status_code == 204
    assert elsewhere.get(f"/v1/songs/{song}").status_code == 401
    assert successor.delete(f"/v1/songs/{song}").status_code == 204


def test_the_command_makes_lists_and_revokes_keys(cli):
    key = cli("keys", "create", "Shop", "--scope", "Songs,metrics")[1].strip()
    assert "metrics songs" in cli("keys")[1]
    assert cli("keys", "revoke", key)[0] == 0
    assert "revoked" in cli("keys", "list")[1]
    assert cli("keys", "create", "Shop", "--scope", "all")[0] == cli("keys", "revoke", "x")[0] == 2


def test_pages_of_other_sites_cannot_post(host):
    http = host.browser()
    assert http.post("/v1/songs", headers={"Origin": "https://other.example"}).status_code == 403
    assert http.post("/v1/songs", headers={"Origin": "http://testserver"}).status_code == 202
