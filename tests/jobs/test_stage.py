from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from tests.stack import wait_until
from topline.errors import InputError
from topline.jobs import rows
from topline.jobs.stage import MOST_ATTEMPTS, Stage, giving_way, work_batch
from topline.jobs.sweeper import sweep


class Ledger:
    """A stage that notes what happens to each subject."""

    def __init__(self, work=lambda job: None, batch=4):
        self.batches, self.done, self.failed = [], [], {}

        def run(jobs):
            self.batches.append([job.subject for job in jobs])
            return [work(job) for job in jobs]

        self.stage = Stage(
            "queue",
            run,
            lambda _, done: self.done.extend(job.subject for job, _ in done),
            lambda _, job, reason: self.failed.update({job.subject: reason}),
            batch,
        )

    def drain(self, db):
        while work_batch(db, self.stage):
            pass


def add(db, subjects, priority=rows.INTERACTIVE, client=""):
    with db.write() as connection:
        rows.enqueue_many(
            connection, "queue", [(subject, "", priority) for subject in subjects], client
        )


def test_a_queue_is_announced_after_the_commit_and_not_after_a_rollback(db):
    seen = []

    def announce(queue):
        with db.read() as connection:
            seen.append((queue, list(rows.unfinished(connection, ["a", "b"]))))

    def fail():
        with db.write() as connection:
            rows.enqueue(connection, "queue", "a")
            raise KeyError

    db.announce = announce
    with pytest.raises(KeyError):
        fail()
    add(db, "b")
    assert seen == [("queue", ["b"])]


def test_interactive_work_goes_first_and_shares_no_batch_with_bulk(db):
    add(db, "abcde", rows.BULK)
    add(db, "xy")
    ledger = Ledger()
    ledger.drain(db)
    assert ledger.batches == [list("xy"), list("abcd"), ["e"]]


def test_clients_take_turns_however_long_the_first_ones_backlog(db):
    add(db, "abcdefgh", rows.BULK, "early")
    ledger = Ledger(batch=3)
    work_batch(db, ledger.stage)
    add(db, "XY", rows.BULK, "late")
    add(db, "1", rows.BULK, "later")
    ledger.drain(db)
    assert ["".join(batch) for batch in ledger.batches] == ["abc", "deX", "fY1", "gh"]


def test_a_bulk_batch_gives_way_to_someone_who_waits_and_to_no_more_bulk(db):
    def work(job):
        if job.subject == "a":
            pause = giving_way(db, ledger.stage, [job])
            add(db, "b", rows.BULK)
            add(db, "x")
            wait_until(lambda: pause() or ledger.done, seconds=20)

    add(db, "a", rows.BULK)
    ledger = Ledger(work)
    ledger.drain(db)
    assert ledger.done == list("xab")


def test_a_job_that_is_withdrawn_while_it_runs_stores_nothing(db):
    def withdraw(job):
        with db.write() as connection:
            rows.withdraw(connection, ["a"])

    add(db, "ab")
    ledger = Ledger(withdraw)
    ledger.drain(db)
    assert ledger.done == ["b"]


def test_rival_workers_do_each_job_once(db):
    subjects = [str(number) for number in range(200)]
    add(db, subjects)
    ledger = Ledger(batch=7)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(ledger.drain, [db] * 4))
    assert sorted(subject for batch in ledger.batches for subject in batch) == sorted(subjects)
    assert max(map(len, ledger.batches)) == 7


def test_a_bad_job_fails_alone_after_its_attempts(db):
    add(db, "abc")
    ledger = Ledger(lambda job: 1 / (job.subject != "b"))
    ledger.drain(db)
    assert ledger.batches == [list("abc"), ["a"], *[["b"]] * (MOST_ATTEMPTS - 1), ["c"]]
    assert (ledger.done, list(ledger.failed)) == (["a", "c"], ["b"])


def test_a_users_mistake_fails_at_once_with_its_message(db):
    def refuse(job):
        raise InputError("form", "too short")

    add(db, "a")
    ledger = Ledger(refuse)
    ledger.drain(db)
    assert (ledger.batches, ledger.failed) == ([["a"]], {"a": "form: too short"})


def test_a_worker_that_lost_its_lease_stores_nothing(db):
    add(db, "a")
    rival = Ledger()

    def stall(job):
        with db.write() as connection:
            connection.execute(rows.jobs.update().values(lease_ends=0))
        sweep(db)
        rival.drain(db)

    slow = Ledger(stall)
    slow.drain(db)
    assert (slow.done, rival.done) == ([], ["a"])


def test_the_sweeper_frees_a_dead_workers_jobs_and_announces_them(db):
    add(db, "ab")
    with db.write() as connection:
        rows.claim(connection, "queue", 1, "dead", seconds=-1)
        rows.claim(connection, "queue", 1, "alive", seconds=600)
    announced = []
    db.announce = announced.append
    sweep(db)
    with db.read() as connection:
        assert rows.unfinished(connection, ["a", "b"]) == {"a": False, "b": True}
    assert announced == ["queue"]


def test_long_work_renews_its_lease(db):
    def lease_end():
        with db.read() as connection:
            return connection.scalar(rows.jobs.select().with_only_columns(rows.jobs.c.lease_ends))

    def outlast(job):
        first = lease_end()
        wait_until(lambda: lease_end() > first + 0.3, seconds=20)

    db.settings.lease_seconds = 0.3
    add(db, "a")
    ledger = Ledger(outlast)
    ledger.drain(db)
    assert (ledger.batches, ledger.done) == ([["a"]], ["a"])


@pytest.mark.parametrize("db", ["postgres"], indirect=True)
def test_a_backlog_that_follows_an_idle_hour_is_not_read_through_for_each_job(db):
    with db.read() as connection:
        connection.execute(text("VACUUM ANALYZE jobs"))
    with db.write() as connection:
        rows.enqueue_many(connection, "queue", [("song", "x" * 500, rows.BULK)] * 2000)
        read = "SELECT seq_tup_read FROM pg_stat_xact_user_tables WHERE relname = 'jobs'"
        assert connection.scalar(text(read)) < 100 * 2000
