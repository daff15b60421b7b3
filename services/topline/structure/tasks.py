"""The structure stage: passes drafts on to the melody queue, and finishes harmonised songs."""

from collections.abc import Sequence

from sqlalchemy import Connection

from topline.jobs.orders import Order, fail_order, orders_of
from topline.jobs.rows import Job, enqueue_many
from topline.jobs.stage import Stage
from topline.music.request import Harmonize
from topline.store.database import Database
from topline.store.songs import finish_songs
from topline.structure.planning import plan


def stages(db: Database) -> list[Stage[Order]]:
    return [Stage("structure", _work, _finish, fail_order, batch=64)]


def _work(jobs: Sequence[Job]) -> list[Order]:
    return [Order(request, plan(request, song)) for request, song in orders_of(jobs)]


def _finish(connection: Connection, done: Sequence[tuple[Job, Order]]) -> None:
    finished, drafts = {}, []
    for job, order in done:
        if order.song and isinstance(order.request, Harmonize):
            finished[job.subject] = order.song
        else:
            drafts.append((job.subject, order.payload(), job.priority))
    finish_songs(connection, finished)
    enqueue_many(connection, "melody", drafts)
