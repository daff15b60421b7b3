"""A hosted API in this process, with no workers but those that a test runs by hand."""

import json

from fastapi.testclient import TestClient
from pydantic import SecretStr

from tests.songs import song_of
from topline.api.app import create_app
from topline.jobs.orders import fail_order
from topline.jobs.stage import Stage, work_batch
from topline.music.song import song_to_json
from topline.store.songs import finish_songs

SECRET = "a secret of some length"
TUNE = json.loads(song_to_json(song_of()))


class Host:
    """Each one made on the same database is another replica."""

    def __init__(self, db, **settings):
        db.settings = db.settings.model_copy(update={"admin_secret": SecretStr(SECRET), **settings})
        self.db, self.app = db, create_app(db)
        self.admin = self.holding(SECRET)

    def visitor(self, address="203.0.113.1", **headers):
        headers["Prefer"] = "wait=0.001"  # or a search would wait for its worker
        return TestClient(self.app, client=(address, 1), headers=headers)

    def browser(self, address="203.0.113.1"):
        http = self.visitor(address)
        http.get("/")
        return http

    def holding(self, key):
        return self.visitor(Authorization=f"Bearer {key}")

    def key(self, **options):
        return self.holding(
            self.admin.post("/v1/keys", json={"name": "k", **options}).json()["key"]
        )

    def finish(self, songs):
        """Stands in for the workers, for one batch."""

        def store(connection, done):
            finish_songs(connection, {job.subject: song for job, song in done})

        stage = Stage("structure", lambda jobs: [song_of()] * len(jobs), store, fail_order, songs)
        assert work_batch(self.db, stage)


def made(response):
    assert response.is_success, response.text
    return response.json()["id"]
