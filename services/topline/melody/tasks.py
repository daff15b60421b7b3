"""The melody stage. One claim is one batch for each model that it names."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from sqlalchemy import Connection

from topline.jobs.orders import fail_order, orders_of
from topline.jobs.rows import Job
from topline.jobs.stage import Stage, giving_way
from topline.melody.accompanying import accompany
from topline.melody.composing import fulfil
from topline.melody.models import MelodyModel, for_writing
from topline.music.request import DEFAULT_MODEL, Arrange, Harmonize, Request, Rewrite, with_model
from topline.music.song import Section, Song
from topline.store.database import Database
from topline.store.models import find_model
from topline.store.songs import finish_songs


def stages(db: Database) -> list[Stage[Song]]:
    if db.settings.embedded:
        # NumPy lets go of the GIL some thirty times a note, and a busy thread would keep it 5 ms.
        sys.setswitchinterval(0.00025)

    @lru_cache(maxsize=8)
    def model(reference: str) -> MelodyModel:
        with db.read() as connection:
            return for_writing(find_model(connection, reference), db.settings)

    def work(jobs: Sequence[Job]) -> list[Song]:
        by_model: defaultdict[str, dict[int, tuple[Request, Song]]] = defaultdict(dict)
        band_only: dict[int, tuple[Request, Song]] = {}
        for job, (request, song) in zip(jobs, orders_of(jobs), strict=True):
            assert song
            if isinstance(request, Harmonize | Arrange):
                band_only[job.id] = request, song
                continue
            card = model(request.model).card
            settled = with_model(request, card.reference, card.architecture)
            by_model[request.model][job.id] = settled, song
        pause = giving_way(db, stage, jobs)
        songs = dict(zip(band_only, accompany(list(band_only.values()), pause), strict=True))
        for reference, orders in by_model.items():
            written = fulfil(model(reference), list(orders.values()), pause)
            songs.update(zip(orders, written, strict=True))
        return [songs[job.id] for job in jobs]

    def finish(connection: Connection, done: Sequence[tuple[Job, Song]]) -> None:
        finish_songs(connection, {job.subject: song for job, song in done})

    # Loading and compiling happen now, and not while the first visitor waits.
    trial = Song(key="C major", tempo=90, sections=[Section("verse", "A", 2)])
    fulfil(model(DEFAULT_MODEL), [(Rewrite(), trial)])
    stage = Stage("melody", work, finish, fail_order, db.settings.batch_size)
    return [stage]
