import secrets

import httpx
import pytest
from fastapi.testclient import TestClient

from tests.ingest.tunes import BACKING, band, random_tune, zipped
from topline.api.app import create_app
from topline.settings import Settings
from topline.store.database import open_database

WAIT = {"Prefer": "wait=60"}


@pytest.fixture(scope="module", params=["embedded", "deployed"])
def admin(request):
    stack = request.getfixturevalue(request.param)
    if request.param == "deployed":
        stack.start("worker", "ingest")
    with httpx.Client(base_url=f"{stack.url}/v1/corpora/", timeout=90) as http:
        yield http


def upload(admin, files):
    corpus = f"mine-{secrets.token_hex(4)}"
    parts = [("files", file) for file in files.items()]
    return corpus, admin.post(f"{corpus}/ingestions", files=parts, headers=WAIT)


def test_uploaded_files_and_archives_become_a_corpus_with_a_report(admin):
    archive = zipped({"é #1?.mid": random_tune(1), "bad.mid": b"MThd"})
    files = {"a.mid": band(), "a.labels.json": b'{"title": "Mine"}', "more.zip": archive}
    corpus, answer = upload(admin, files)
    report = answer.json()
    assert (answer.status_code, report["status"]) == (200, "done")
    assert [file["outcome"] for file in report["files"]] == ["taken", "refused", "taken"]
    assert admin.get(admin.base_url.join(answer.headers["Location"])).json() == report
    assert {song["title"] for song in admin.get(f"{corpus}/songs").json()} == {"Mine", "é #1?"}
    assert admin.delete(f"{corpus}/songs/é %231%3F").status_code == 204
    assert admin.delete(corpus).status_code == 204
    assert admin.get(f"{corpus}/songs/a").status_code == 404


def test_a_correction_reads_the_file_again_and_a_bad_one_changes_nothing(admin):
    corpus, _ = upload(admin, {"a.mid": band()})
    song = f"{corpus}/songs/a"
    found = admin.get(song).json()
    corrected = admin.put(f"{song}/labels", json={"melody_tracks": [2], "key": "Em"}).json()
    assert corrected["song"]["key"] == "E minor"
    assert {note["pitch"] for note in corrected["song"]["melody"]} <= {p for p, _, _ in BACKING}
    refusal = admin.put(f"{song}/labels", json={"chords": {"1": "H7"}})
    assert refusal.status_code == 422
    assert "'H7' is not a chord" in refusal.json()["detail"]
    assert admin.get(song).json() == corrected
    assert admin.put(f"{song}/labels", json={}).json() == found


def test_a_body_that_is_no_form_is_told_how_to_be_one(admin):
    answer = admin.post("mine/ingestions", content=band())
    assert (answer.status_code, answer.json()["field"]) == (422, "files")


def test_a_hosted_server_keeps_corpora_for_its_admin(home):
    app = create_app(open_database(Settings(home=home, admin_secret="a long enough secret")))
    with TestClient(app) as http:
        assert http.get("/v1/corpora").status_code == 401
        assert http.post("/v1/corpora/a/ingestions", files={"files": b"x"}).status_code == 401
        signed = {"Authorization": "Bearer a long enough secret"}
        assert http.get("/v1/corpora", headers=signed).json() == []
