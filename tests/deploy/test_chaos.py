import pytest

from benchmarks.chaos import chaos
from benchmarks.chaos_ledger import audit, open_ledger
from tests.songs import song_of
from tests.stack import new_database
from topline.jobs.rows import enqueue
from topline.settings import Settings
from topline.store.database import open_database
from topline.store.songs import add_songs, finish_songs


@pytest.mark.usefixtures("postgres", "redis_installed")
def test_no_acknowledged_request_is_lost_or_done_twice(tmp_path):
    killed = ["structure", "melody", "preference", "render", "ingest"]
    assert chaos(tmp_path, 240, [killed], pace=1) == []


def test_the_audit_notices_a_result_that_is_lost_doubled_or_unasked_for(postgres):
    url = new_database(postgres)
    db = open_database(Settings(database_url=url))
    open_ledger(url)
    with db.write() as connection:
        add_songs(connection, [{"id": name} for name in ("sound", "lost", "doubled", "unasked")])
        for name in ("sound", "doubled", "doubled", "unasked"):
            finish_songs(connection, {name: song_of()})
        enqueue(connection, "structure", "lost")
    db.engine.dispose()
    assert audit(url, [("song", name) for name in ("sound", "lost", "doubled")]) == [
        "song doubled: promised 1, written 2",
        "song lost: promised 1, written 0",
        "song unasked: promised 0, written 1",
        "a job for lost is left on structure",
    ]
