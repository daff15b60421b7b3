"""The melody stage. One claim is one batch for each model that it names."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import torch
from sqlalchemy import Connection

from topline.jobs.orders import fail_order, orders_of
from topline.jobs.rows import Job
from topline.jobs.stage import Stage, giving_way
from topline.melody.composing import fulfil
from topline.melody.models import MelodyModel, choose_device
from topline.music.request import DEFAULT_MODEL, Harmonize, Request, Rewrite, with_model
from topline.music.song import Section, Song
from topline.store.database import Database
from topline.store.models import find_model
from topline.store.songs import finish_songs


def stages(db: Database) -> list[Stage[Song]]:
    device = choose_device(db.settings.device)
    torch.set_num_threads(1)  # a step is too small to share; more cores want more workers

    @lru_cache(maxsize=8)
    def model(reference: str) -> MelodyModel:
        with db.read() as connection:
            return MelodyModel(find_model(connection, reference), device)

    def work(jobs: Sequence[Job]) -> list[Song]:
        by_model: defaultdict[str, dict[int, tuple[Request, Song]]] = defaultdict(dict)
        for job, (request, song) in zip(jobs, orders_of(jobs), strict=True):
            assert song
            assert not isinstance(request, Harmonize)
            card = model(request.model).card
            settled = with_model(request, card.reference, card.architecture)
            by_model[request.model][job.id] = settled, song
        pause = giving_way(db, stage, jobs)
        songs: dict[int, Song] = {}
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
