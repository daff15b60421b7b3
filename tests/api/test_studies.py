import subprocess
import sys

import httpx
from fastapi.testclient import TestClient

from tests.stack import wait_until
from tests.study.host import Participant, small
from topline.api.app import create_app
from topline.music.song import stored_song
from topline.settings import Settings
from topline.store.clips import clips
from topline.store.database import open_database
from topline.store.schema import new_id
from topline.study.examples import example

TINY = example("models").replace("songs = 16", "songs = 4").replace("trials = 5", "trials = 2")
TINY = TINY.replace("seconds = 15", "seconds = 4") + "[rehearsal]\nlistening = 0"


def test_the_shipped_models_meet_over_the_same_chords_from_file_to_report(embedded):
    with httpx.Client(base_url=embedded.url, timeout=90) as http:
        assert http.post("/v1/studies/check", content=TINY).json()["songs"] == 4
        created = http.post("/v1/studies", content=TINY)
        url, study = created.headers["Location"], created.json()["id"]
        assert (created.status_code, created.json()["state"]) == (201, "preparing")
        wait_until(lambda: http.get(url).json()["state"] != "preparing")
        assert http.post(f"{url}/open").json()["state"] == "open"
        joined = http.post("/v1/participation", json={"study": study, "token": new_id()})
        Participant(http, **joined.json()).go_on()
        assert http.get(f"{url}/report.json").json()["without_exclusions"]["answers"] == 2
        assert "word-lstm: the model word-lstm@" in http.get(f"{url}/report.html").text
        assert http.delete(url).status_code == 409
    db = open_database(Settings(home=embedded.environment["TOPLINE_HOME"]))
    with db.read() as connection:
        made = connection.execute(clips.select().filter_by(set_id=study, song=0)).all()
    db.engine.dispose()
    one, other = (stored_song(clip.document) for clip in made)
    assert (one.chords, one.key, one.tempo) == (other.chords, other.key, other.tempo)
    assert [] != one.melody != other.melody != []


def test_a_bad_request_is_refused_with_its_cause_and_an_unused_study_can_be_deleted(db):
    http = TestClient(create_app(db), base_url="http://127.0.0.1")
    for file, field in (
        (small(), "folder"),
        (TINY.replace('model = "topline"', 'model = "best"'), "model"),
        (TINY.replace("trials", "trails"), "trails"),
        (TINY.replace("two models", "\\u0000"), "title"),
        (b"\xff", "file"),
    ):
        assert http.post("/v1/studies", content=file).json()["field"] == field
    assert http.post("/v1/studies", content=b"#" * 70_000).status_code == 413
    for missing in (new_id(), "%00"):
        for path in ("", "/report.html", "/answers.csv"):
            assert http.get(f"/v1/studies/{missing}{path}").status_code == 404
    url = http.post("/v1/studies", content=TINY).headers["Location"]
    assert "still being made" in http.post(f"{url}/open").text
    assert http.delete(url).status_code == 204
    assert http.get("/v1/studies").json() == []


def test_the_api_starts_without_the_statistics():
    routes = "studies", "study_results", "study_pages", "participation", "game"
    imports = "; ".join(f"import topline.api.routes.{name}" for name in routes)
    code = f"import sys; {imports}; print({{'torch', 'scipy', 'jwt'}} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
