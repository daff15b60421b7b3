"""The manual's commands for backup, restore and upgrade, on databases stored at revision 0004.

Each holds songs, a search, a small corpus, a study with answers, three waiting jobs and one that a
dead worker held. The JSON beside it is what the API answered at that revision.
"""

import gzip
import json
import shutil
from contextlib import contextmanager

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import MetaData, select

from tests.deploy.containers import Containers
from tests.deploy.files import ROOT, documented, output, run
from tests.study.host import Participant
from topline.api.app import create_app
from topline.cli.services import stages_of
from topline.jobs.stage import work_batch
from topline.jobs.sweeper import sweep
from topline.settings import Settings
from topline.store.database import Database

STORED = ROOT / "tests/deploy/stored"
# What would run in a container runs here, and nothing is built, started or stopped.
NO_ENGINE = """
git() { :; }
docker() {
  case "$*" in
    "compose exec -T postgres "*) "${@:5}" ;;
    "compose run --rm migrate") topline $MIGRATE ;;
  esac
}
"""


class Site:
    def __init__(self, kind, folder, env):
        self.kind, self.folder, self.env = kind, folder, env
        self.seen = json.loads((STORED / f"0004-{kind.lower()}.json").read_text())
        self.backup = folder / {"Postgres": "topline.dump", "SQLite": "topline-backup.db"}[kind]

    def follow(self, heading):
        script = NO_ENGINE + documented(heading)
        return run("bash", "-ec", script, env=self.env, cwd=self.folder)

    def do(self, heading):
        result = self.follow(heading)
        assert result.returncode == 0, result.stdout + result.stderr

    @contextmanager
    def database(self):
        url = self.env.get("TOPLINE_DATABASE_URL")
        db = Database(Settings(home=self.env["TOPLINE_HOME"], database_url=url))
        yield db
        db.engine.dispose()

    def contents(self):
        with self.database() as db, db.read() as connection:
            tables = MetaData()
            tables.reflect(connection)
            return {
                table.name: connection.execute(select(table).order_by(*table.primary_key)).all()
                for table in tables.sorted_tables
            }


@pytest.fixture(params=["Postgres", "SQLite"])
def site(request, tmp_path, monkeypatch):
    """A host with nothing but the stored backup."""
    if request.param == "SQLite":
        output("sqlite3", "-version")
        site = Site("SQLite", tmp_path, {"TOPLINE_HOME": str(tmp_path / "new home")})
        site.backup.write_bytes(gzip.decompress((STORED / "0004-sqlite.db.gz").read_bytes()))
        yield site
        return
    for needed in ("postgres", "redis_installed"):
        request.getfixturevalue(needed)
    with Containers(tmp_path) as containers:
        containers.start_databases()
        env = containers.libpq | containers.environment("migrate")
        env["MIGRATE"] = " ".join(containers.services["migrate"]["command"])
        monkeypatch.setenv("PGPASSWORD", env["PGPASSWORD"])
        site = Site("Postgres", tmp_path, env)
        shutil.copy(STORED / "0004-postgres.dump", site.backup)
        yield site


def test_an_old_backup_opens_whole_after_an_upgrade_and_survives_a_round_trip(site):
    site.do(f"Restore {site.kind}")
    if site.kind == "Postgres":
        site.do("Upgrade")
    with site.database() as db, TestClient(create_app(db), base_url="http://127.0.0.1") as http:
        for address, before in site.seen["replies"].items():
            after = http.get(address).json()
            assert before.items() <= after.items() if isinstance(after, dict) else before == after
        study = f"/v1/studies/{site.seen['study']}"
        for name, before in site.seen["tables"].items():
            assert http.get(f"{study}/{name}.csv").content.decode("utf-8-sig") == before

        halfway = Participant(http, **site.seen["participant"])
        assert halfway.get("/v1/participation").json() == halfway.screen
        assert len(halfway.listen()[0]) > 5000
        halfway.go_on()

        sweep(db)
        for worker in ("structure", "melody", "preference"):
            [stage] = stages_of(worker, db)
            while work_batch(db, stage):
                pass
        assert {http.get(address).json()["status"] for address in site.seen["waiting"]} == {"done"}
        assert http.post("/v1/songs", json={}).status_code == 202  # sequences have come along

        site.backup.unlink()
        site.do(f"Back up {site.kind}")  # with the server's connections open
        backed_up = site.contents()
        assert http.post("/v1/songs", json={}).status_code == 202
    changed, whole = site.contents(), site.backup.read_bytes()
    assert changed != backed_up
    for damaged in (whole[: len(whole) // 2], b""):
        site.backup.write_bytes(damaged)
        assert site.follow(f"Restore {site.kind}").returncode != 0
        assert site.contents() == changed
    site.backup.write_bytes(whole)
    site.do(f"Restore {site.kind}")
    assert site.contents() == backed_up


def test_a_database_from_a_newer_release_is_refused(db, cli, monkeypatch):
    monkeypatch.setenv("TOPLINE_DATABASE_URL", db.settings.database_url or "")
    with db.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9000'")
    status, _, error = cli("migrate")
    assert status == 2
    assert "a newer Topline has brought it to revision 9000" in error
    assert "restore a backup" in error
