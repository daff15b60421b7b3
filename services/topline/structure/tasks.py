"""The structure stage: passes drafts on to the melody queue, and finishes harmonised songs
that need no band.
"""

from collections.abc import Sequence

from sqlalchemy import Connection

from topline.jobs.orders import Order, fail_order, orders_of
from topline.jobs.rows import Job, pass_on
from topline.jobs.stage import Stage
from topline.music.draft import needs_band
from topline.music.request import Harmonize
from topline.store.database import Database
from topline.store.songs import finish_songs
from topline.structure.planning import plan


def stages(db: Database) -> list[Stage[Order]]:
    # A visitor may wait for one bulk batch, which takes a millisecond or two a song.
    return [Stage("structure", _work, _finish, fail_order, batch=min(db.settings.batch_size, 32))]


def _work(jobs: Sequence[Job]) -> list[Order]:
    return [Order(request, plan(request, song)) for request, song in orders_of(jobs)]


def _finish(connection: Connection, done: Sequence[tuple[Job, Order]]) -> None:
    finished, drafts = {}, []
    for job, order in done:
        if order.song and isinstance(order.request, Harmonize) and not needs_band(order.song):
            finished[job.subject] = order.song
        else:
            drafts.append((job, order.payload()))
    finish_songs(connection, finished)
    pass_on(connection, "melody", drafts)
