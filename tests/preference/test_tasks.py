import pytest
from fastapi.testclient import TestClient

from topline.api.app import create_app
from topline.api.routes import searches as routes
from topline.jobs.stage import work_batch
from topline.preference import tasks


@pytest.fixture
def api(db):
    """The API with no worker behind it."""
    headers = {"Prefer": "wait=0.001"}
    with TestClient(create_app(db), "http://localhost", headers=headers) as client:
        yield client


def work(db):
    """One round, by a worker that has never seen the search."""
    (stage,) = tasks.stages(db)
    assert work_batch(db, stage)
    return stage


def started(api, db):
    path = api.post("/v1/searches", json={"seed": 3}).headers["Location"]
    return path, work(db)


def test_a_round_waits_for_a_worker_and_any_worker_makes_the_same_one(api, db):
    (path, veteran), (other, _) = started(api, db), started(api, db)
    choice = {"round": 1, "candidate": "1c"}
    waiting = api.post(f"{path}/choices", json=choice)
    assert (waiting.status_code, waiting.json()["status"]) == (202, "queued")
    assert api.post(f"{path}/choices", json={"round": 2, "candidate": "2b"}).status_code == 409
    assert work_batch(db, veteran)
    api.post(f"{other}/choices", json=choice)
    work(db)
    assert len(api.get(path).json()["candidates"]) == 4
    assert api.get(path).json()["candidates"] == api.get(other).json()["candidates"]


def test_a_failed_round_is_retried_by_choosing_again(api, db, monkeypatch):
    path, stage = started(api, db)
    choice = {"round": 1, "candidate": "1a"}
    api.post(f"{path}/choices", json=choice)
    with monkeypatch.context() as broken:
        broken.setattr(tasks, "make_round", None)
        while work_batch(db, stage):
            pass
    assert api.get(path).json()["status"] == "failed"
    api.post(f"{path}/choices", json=choice)
    assert work_batch(db, stage)
    assert (api.get(path).json()["status"], api.get(path).json()["round"]) == ("done", 2)


def test_the_job_of_a_deleted_search_ends_quietly(api, db):
    path = api.post("/v1/searches").headers["Location"]
    api.delete(path)
    assert not work_batch(db, work(db))


def test_past_the_limit_a_choice_is_refused_but_a_song_is_not(api, db, monkeypatch):
    path, _ = started(api, db)
    monkeypatch.setattr(routes, "MAX_ROUNDS", 1)
    refused = api.post(f"{path}/choices", json={"round": 1, "candidate": "1a"})
    assert (refused.status_code, "at most" in refused.json()["detail"]) == (409, True)
    assert api.post(f"{path}/song", json={"candidate": "1a"}).status_code == 202
