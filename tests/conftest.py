import os
import shutil
from pathlib import Path

import httpx
import pytest
from hypothesis import settings as hypothesis_settings

from tests.stack import Stack, new_database, postgres_programs, postgres_server, redis_server
from topline.cli.main import main
from topline.settings import Settings
from topline.store.database import open_database

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
hypothesis_settings.load_profile("seeded")
NO_CORPUS = "the corpora are absent"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI every program is installed, so only an absent corpus excuses a skip."""
    report = yield
    if os.environ.get("CI") and report.skipped and NO_CORPUS not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's own settings or songs."""
    for name in [name for name in os.environ if name.startswith("TOPLINE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TOPLINE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("DATA") or Path(__file__).parents[2] / "shared/data").resolve()
    if not (folder / "pop909-structure").is_dir():
        pytest.skip(f"{NO_CORPUS}; set DATA to a folder that holds them, each under its name")
    return folder


@pytest.fixture
def cli(capsys):
    """Runs `topline` in this process, and returns its status, output and errors."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def postgres():
    if not postgres_programs():
        pytest.skip("needs Postgres: apt install postgresql, or brew install postgresql")
    with postgres_server() as url:
        yield url


@pytest.fixture(scope="session")
def redis_installed():
    if not shutil.which("redis-server"):
        pytest.skip("needs Redis: apt install redis-server, or brew install redis")


@pytest.fixture(params=["sqlite", "postgres"])
def db(request, home):
    """An empty, migrated database of each kind."""
    url = new_database(request.getfixturevalue("postgres")) if request.param == "postgres" else None
    database = open_database(Settings(home=home, database_url=url))
    yield database
    database.engine.dispose()


@pytest.fixture(scope="session")
def embedded(tmp_path_factory):
    """`topline serve` as it runs by default. Shared by all tests."""
    with Stack({"TOPLINE_HOME": str(tmp_path_factory.mktemp("embedded"))}) as stack:
        yield stack


@pytest.fixture(scope="session")
def deployed(tmp_path_factory, postgres, redis_installed):
    """The API, the sweeper and the song workers on Postgres and Redis. Shared by all tests.

    `deployed.start("worker", NAME)` adds another worker.
    """
    with redis_server() as broker:
        environment = {
            "TOPLINE_HOME": str(tmp_path_factory.mktemp("deployed")),
            "TOPLINE_DATABASE_URL": new_database(postgres),
            "TOPLINE_BROKER_URL": broker,
        }
        with Stack(environment, ("structure", "melody", "render")) as stack:
            yield stack


@pytest.fixture(params=["embedded", "deployed"])
def client(request):
    """An HTTP client for each way of running."""
    with httpx.Client(base_url=request.getfixturevalue(request.param).url, timeout=90) as http:
        yield http
