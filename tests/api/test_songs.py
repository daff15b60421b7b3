"""The song API, in both ways of running."""

import io
import json
import signal
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import pretty_midi
import pytest

from tests.songs import song_of
from tests.stack import Stack
from topline.music.song import song_to_json

WAIT = {"Prefer": "wait=60"}
TUNE = json.loads(song_to_json(song_of()))


def finished(client, path="/v1/songs", **body):
    place = client.post(path, json=body).headers["location"]
    for _ in range(3):  # a cold worker may outlast one wait
        if (resource := client.get(place, headers=WAIT).json())["status"] in ("done", "failed"):
            break
    assert resource["status"] == "done", resource
    return resource


@pytest.fixture
def local(embedded):
    with httpx.Client(base_url=embedded.url, timeout=90) as http:
        yield http


def test_a_song_is_accepted_finished_and_downloaded(client):
    accepted = client.post("/v1/songs")
    assert accepted.status_code in (200, 202)
    assert accepted.headers["location"] == f"/v1/songs/{accepted.json()['id']}"
    resource = finished(client, title='Été "1"\r\n<b>/../x')
    response = client.get(f"/v1/songs/{resource['id']}.mid")
    melody = pretty_midi.PrettyMIDI(io.BytesIO(response.content)).instruments[0]
    assert [n.pitch for n in melody.notes] == [n["pitch"] for n in resource["song"]["melody"]]
    assert response.headers["content-disposition"].endswith("UTF-8''%C3%89t%C3%A9-1-b-x.mid")
    waited = client.post("/v1/songs", headers=WAIT)
    assert (waited.status_code, waited.json()["status"]) == (200, "done")


@pytest.mark.parametrize("model", ["topline", "word-lstm"])
def test_a_seed_gives_the_commands_song_in_a_crowd(client, cli, tmp_path, model):
    options = {"key": "a minor", "form": "verse chorus", "range": "alto", "model": model}
    with ThreadPoolExecutor(12) as pool:
        crowd = list(pool.map(lambda seed: finished(client, seed=seed, **options), range(12)))
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    cli("compose", "--seed", 7, *flags, "-o", tmp_path / "song.json")
    assert crowd[7]["song"] == json.loads((tmp_path / "song.json").read_bytes())


def test_the_first_answer_is_the_song_as_stored(client):
    first = client.post("/v1/songs", json={"form": "verse:2"})
    later = client.get(first.headers["Location"], headers={"Prefer": "wait=60"}).json()
    assert first.status_code == 202
    assert first.json() == later | {"status": "queued", "song": None}


def test_an_idempotency_key_makes_one_song_even_in_a_race(client):
    key = {"Idempotency-Key": str(uuid.uuid4())}

    def post(form):
        return client.post("/v1/songs", json={"form": form}, headers=key)

    with ThreadPoolExecutor(6) as pool:
        assert len({response.json()["id"] for response in pool.map(post, ["verse"] * 6)}) == 1
    assert (post("chorus").status_code, post("chorus").json()["field"]) == (422, "Idempotency-Key")


def test_a_song_is_stored_reworked_and_scored_without_ever_changing(client, cli, tmp_path):
    stored = client.post("/v1/songs/edit", json={"song": TUNE}).json()
    (tmp_path / "tune.json").write_text(json.dumps(TUNE))
    for task, options in (
        ("rewrite", {"seed": 1, "bars": "3-4"}),
        ("continue", {"seed": 1}),
        ("harmonize", {}),
    ):
        version = finished(client, f"/v1/songs/{task}", song=stored["id"], **options)
        flags = [word for name, value in options.items() for word in (f"--{name}", value)]
        cli(task, tmp_path / "tune.json", *flags, "-o", tmp_path / "out.json")
        assert version["song"] == json.loads((tmp_path / "out.json").read_bytes())
        assert (version["parent"], version["song"]["melody"][:8]) == (
            stored["id"],
            TUNE["melody"][:8],
        )
    score = finished(client, "/v1/scores", song=TUNE)
    assert score["nats"] == pytest.approx(
        json.loads(cli("score", tmp_path / "tune.json", "--json")[1])["nats"], abs=0.01
    )
    assert client.get(f"/v1/songs/{stored['id']}.json").json() == TUNE


def test_audio_is_made_by_its_worker_and_then_served_from_the_cache(client):
    place = client.post("/v1/songs/edit", json={"song": TUNE}).headers["location"]
    first, second = (client.get(f"{place}.wav") for _ in range(2))
    assert (first.status_code, first.content[:4]) == (200, b"RIFF")
    assert second.content == first.content


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("", {"key": "H"}, "key"),
        ("", {"chords": "C X"}, "chords"),
        ("", {"chords": {"drop": "C"}}, "chords"),
        ("", {"form": "verse:9999"}, "form"),
        ("", {"range": "kazoo"}, "range"),
        ("", {"tempo": 1000}, "tempo"),
        ("", {"seed": True}, "seed"),
        ("", {"seed": 2**60}, "seed"),
        ("", {"model": "nobody\0"}, "model"),
        ("", {"title": "\ud800"}, "title"),
        ("", {"tmepo": 90}, "tmepo"),
        ("", {"form": "verse", "hook": [{"pitch": 60, "start": 0, "duration": 6}]}, "form"),
        ("", [1], "body"),
        ("/rewrite", {"song": TUNE, "bars": "3-9"}, "bars"),
        ("/rewrite", {"song": TUNE | {"meter": "6/4"}}, "meter"),
        ("/harmonize", {"song": TUNE | {"melody": []}}, "song"),
        ("/edit", {"song": TUNE | {"title": "\ud800"}}, "song"),
    ],
)
def test_a_wrong_request_gets_a_problem_that_names_the_field(local, path, body, field):
    headers = {"Content-Type": "application/json"}
    response = local.post(f"/v1/songs{path}", content=json.dumps(body), headers=headers)
    assert (response.status_code, response.json()["field"]) == (422, field)
    assert response.headers["content-type"] == "application/problem+json"


def test_bodies_that_are_not_json_or_too_large_are_refused(local):
    as_json = {"Content-Type": "application/json"}
    assert local.post("/v1/songs", content="{", headers=as_json).json()["field"] == "body"
    assert local.post("/v1/songs", data={"key": "C"}).status_code == 415
    for body in (b" " * (5 << 20), iter([b" " * (1 << 20)] * 5)):
        assert local.post("/v1/songs", content=body, headers=as_json).status_code == 413


@pytest.mark.parametrize("path", ["0" * 32, "%00", "0" * 32 + ".mid", "x.exe"])
def test_what_is_not_there_is_a_404(client, path):
    assert client.get(f"/v1/songs/{path}").status_code == 404


@pytest.mark.parametrize("headers", [{"Host": "other.example"}, {"Origin": "http://other.example"}])
def test_other_sites_cannot_use_a_server_without_sign_in(local, headers):
    assert local.post("/v1/songs", headers=headers).status_code == 403


def test_listening_beyond_the_machine_needs_a_secret(cli):
    status, _, errors = cli("serve", "--host", "0.0.0.0")
    assert (status, "TOPLINE_ADMIN_SECRET" in errors) == (2, True)


def test_the_embedded_server_finishes_after_a_restart_what_it_had_accepted(tmp_path):
    environment = {"TOPLINE_HOME": str(tmp_path), "TOPLINE_LEASE_SECONDS": "2"}
    with Stack(environment) as stack:
        place = httpx.post(f"{stack.url}/v1/songs", timeout=60).headers["location"]
    with Stack(environment) as stack:
        assert httpx.get(stack.url + place, headers=WAIT, timeout=90).json()["status"] == "done"
        assert httpx.get(f"{stack.url}/readyz").status_code == 200
        httpx.post(
            f"{stack.url}/v1/songs", json={"form": "verse:500"}, headers={"Prefer": "wait=0.3"}
        )
        stack.api.send_signal(signal.SIGINT)
        assert stack.api.wait(30) == 0
