"""From an upload to a model in the uploader's style, through the API."""

import httpx
import pytest

from tests.ingest.tunes import random_tune

WAIT = {"Prefer": "wait=60"}


@pytest.fixture(scope="module")
def api(deployed):
    """The melody worker is running before the model exists, and is never restarted."""
    with httpx.Client(base_url=deployed.url, timeout=90, headers=WAIT) as http:
        yield http


def test_a_model_tuned_on_uploads_is_served_and_old_songs_keep_their_version(api, deployed):
    for worker in ("ingest", "train"):
        deployed.start("worker", worker)
    files = [("files", (f"{seed}.mid", random_tune(seed, bars=8))) for seed in range(6)]
    assert api.post("/v1/corpora/quarters/ingestions", files=files).json()["progress"]["taken"] == 6

    def train(seed):
        options = {"name": "quarters", "corpora": ["quarters"], "epochs": 2, "seed": seed}
        asked, again = (api.post("/v1/models", json=options, headers={"Prefer": ""}) for _ in "12")
        assert (asked.status_code, asked.json()["id"]) == (202, again.json()["id"])
        while (run := api.get(asked.headers["Location"]).json())["status"] in ("queued", "running"):
            pass
        assert run["status"] == "done", run["error"]
        return run["model"]

    def compose(model):
        return api.post("/v1/songs", json={"model": model, "seed": 1, "form": "verse:4"}).json()

    first = train(seed=0)
    card = api.get(f"/v1/models/{first}").json()
    assert card["metrics"]["nats"] < card["metrics"]["nats_before"]
    assert "quarters" in card["data"]
    old = compose("quarters")
    second = train(seed=1)
    assert second != first
    assert second in str(compose("quarters")["song"]["origin"])
    assert first in str(old["song"]["origin"])
    assert compose(first)["song"]["melody"] == old["song"]["melody"]


def test_training_on_an_unknown_corpus_is_refused_at_once(api):
    answer = api.post("/v1/models", json={"name": "mine", "corpora": ["nowhere"]})
    assert (answer.status_code, answer.json()["field"]) == (422, "corpus")
    assert api.get("/v1/models/mine").status_code == 404
