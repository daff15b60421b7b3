import shutil

import pytest
from fastapi.testclient import TestClient

from tests.study.host import Host
from topline.api.app import create_app
from topline.settings import Settings
from topline.store.database import Database, open_database
from topline.study.stimuli import sounds

RENDERED = {}


@pytest.fixture(autouse=True)
def rendered_once(monkeypatch):
    """Most tests play the same few tunes."""

    def once(render):
        def remembered(*arguments):
            if (key := repr(arguments)) not in RENDERED:
                RENDERED[key] = render(*arguments)
            return RENDERED[key]

        return remembered

    for name in ("clip_sound", "check_sound"):
        monkeypatch.setattr(sounds, name, once(getattr(sounds, name)))


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    database = open_database(Settings(home=tmp_path_factory.mktemp("migrated"), database_url=None))
    database.engine.dispose()
    return database


@pytest.fixture
def sqlite(home, migrated):
    database = Database(Settings(home=shutil.copytree(migrated.settings.home, home)))
    yield database
    database.engine.dispose()


@pytest.fixture(scope="session")
def http(migrated):
    """One app for all tests, since building it is slow. `Host` gives it each test's database."""
    with TestClient(create_app(migrated), "http://127.0.0.1", client=("203.0.113.8", 1)) as client:
        yield client


@pytest.fixture
def host(sqlite, http):
    return Host(sqlite, http)
