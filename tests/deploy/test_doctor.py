import shutil
from datetime import timedelta

import pytest
from sqlalchemy import update

from tests.stack import free_port, new_database, redis_server
from topline.jobs import rows
from topline.settings import Settings
from topline.store import shipped
from topline.store.database import Database
from topline.store.schema import now

SECRET = "0123456789abcdef"


@pytest.fixture
def doctor(cli, monkeypatch):
    def run(**settings):
        for name, value in ({"device": "cpu"} | settings).items():
            monkeypatch.setenv(f"TOPLINE_{name.upper()}", str(value or ""))
        status, report, errors = cli("doctor")
        assert not errors
        lines = report.splitlines()
        for line, following in zip(lines, [*lines[1:], ""], strict=True):
            assert line.startswith(("fault", "warning")) == ("Mend:" in following)
        return status, report

    return run


def test_a_fresh_machine_is_well_and_is_left_as_it_was(doctor, home):
    status, report = doctor(device="auto")
    assert status == 0
    assert all(topic in report for topic in ("database", "disk", "topline@", ".sf2", "device"))
    assert not home.exists()


@pytest.mark.parametrize(
    ("settings", "status", "said"),
    [
        ({"lease_seconds": "soon"}, 1, "correct TOPLINE_LEASE_SECONDS"),
        ({"keep_day": 3}, 0, "rename it TOPLINE_KEEP_DAYS"),
        ({"database_url": "mysql://db"}, 1, "write it as postgresql://"),
        ({"soundfont": __file__}, 1, "is not a SoundFont"),
        ({"home": __file__}, 1, "cannot be written"),
        ({"admin_secret": "a" * 16}, 0, "easy to guess"),
        ({"admin_secret": SECRET}, 0, "share one visitor's limits"),
        ({"admin_secret": SECRET, "trusted_proxies": "0.0.0.0/0"}, 1, "can claim any address"),
        ({"admin_secret": SECRET, "trusted_proxies": "10.0.0.0/8"}, 0, "taken from 10.0.0.0/8"),
        ({"trusted_proxies": "127.0.0.1"}, 0, "set TOPLINE_ADMIN_SECRET"),
    ],
)
def test_a_wrong_or_risky_setting_is_named_with_its_mend(doctor, settings, status, said):
    found, report = doctor(**settings)
    assert (found, said in report) == (status, True), report


def test_absent_services_are_faults_and_no_password_is_shown(doctor):
    place = f"user:hunter2@127.0.0.1:{free_port()}"
    status, report = doctor(
        database_url=f"postgresql://{place}/db", broker_url=f"redis://{place}/0"
    )
    assert status == 1
    assert "start Postgres" in report
    assert "start Redis" in report
    assert "hunter2" not in report


def test_a_damaged_file_is_a_fault(doctor, home, tmp_path, monkeypatch):
    home.mkdir()
    (home / "topline.db").write_text("not a database, " * 100)
    shipped.shipped_cards(), shipped.shipped_copy_index()  # so that the true ones are cached
    monkeypatch.setattr(shipped, "SHIPPED", shutil.copytree(shipped.SHIPPED, tmp_path / "weights"))
    (shipped.SHIPPED / "word-lstm.safetensors").write_bytes(b"")
    status, report = doctor()
    assert status == 1
    assert "topline.db from a backup" in report
    assert "damaged: word-lstm\n" in report


@pytest.mark.usefixtures("redis_installed")
def test_old_tables_are_left_alone_and_missing_workers_are_named(doctor, postgres):
    db = Database(Settings(database_url=new_database(postgres)))
    db.migrate("0004")
    with redis_server() as broker:
        settings = {"database_url": db.settings.database_url, "broker_url": broker}
        for _ in range(2):
            assert "at revision 0004, and" in doctor(**settings)[1]
        db.migrate()
        status, report = doctor(**settings)
    db.engine.dispose()
    assert status == 1
    assert "start `topline worker melody`" in report
    assert "start `topline sweeper`" in report
    assert "start Redis" not in report


def test_a_queue_is_stuck_only_if_nobody_works_on_it(doctor, db):
    with db.write() as connection:
        rows.enqueue_many(connection, "melody", [("song", "", rows.BULK)] * 2)
    settings = {"database_url": db.settings.database_url}
    assert "2 jobs, none stuck" in doctor(**settings)[1]
    with db.write() as connection:
        connection.execute(update(rows.jobs).values(created_at=now() - timedelta(hours=1)))
    status, report = doctor(**settings)
    assert (status, "waited on melody" in report) == (1, True)
    with db.write() as connection:
        rows.claim(connection, "melody", 1, "lease", 60)
    assert doctor(**settings)[0] == 0
    with db.write() as connection:
        rows.renew(connection, "lease", -60)
    status, report = doctor(**settings)
    assert (status, "held by dead workers: 1" in report) == (1, True)
