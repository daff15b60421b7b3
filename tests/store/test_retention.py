from datetime import timedelta

from sqlalchemy import select, update

from tests.songs import song_of
from topline.jobs.sweeper import tidy
from topline.music.search import Search
from topline.store.batches import add_batch, batches
from topline.store.receipts import receipts, take_receipt
from topline.store.schema import now
from topline.store.searches import add_grown_song, add_search, find_round, rounds, searches
from topline.store.songs import add_finished_song, add_songs, songs


def test_nothing_is_deleted_unless_the_host_says_so_and_never_what_a_study_has(db):
    with db.write() as connection:
        for batch in ("finished", "unfinished"):
            add_batch(connection, batch, "someone")
        add_songs(connection, [{"id": "waiting"}], owner="someone", batch_id="unfinished")
        add_finished_song(connection, "old", song_of(), owner="someone", batch_id="finished")
        add_finished_song(connection, "clip", song_of())
        for name, owner in (("old", "someone"), ("in use", "someone"), ("study's", None)):
            add_search(connection, Search(), name, owner)
            add_finished_song(connection, f"grown in {name}", song_of(), owner="someone")
            add_grown_song(connection, find_round(connection, name), f"grown in {name}", "1a", [])
        take_receipt(connection, "someone", "key", "", "old")
        long_ago = now() - timedelta(days=31)
        for table in (songs, searches, batches, receipts):
            connection.execute(update(table).values(created_at=long_ago))
        connection.execute(
            update(rounds).where(rounds.c.search_id != "in use").values(asked_at=long_ago)
        )
        add_finished_song(connection, "new", song_of(), owner="someone")

    def kept():
        tidy(db)
        with db.read() as connection:
            assert not connection.execute(select(receipts)).all()
            return [set(connection.scalars(select(t.c.id))) for t in (songs, searches, batches)]

    assert [len(ids) for ids in kept()] == [7, 3, 2]
    db.settings.keep_days = 30
    assert kept() == [
        {"waiting", "clip", "grown in study's", "new"},
        {"in use", "study's"},
        {"unfinished"},
    ]
