"""The search stage. A job's subject is a search's id, a colon, and the round to make."""

import json
from collections.abc import Sequence
from functools import lru_cache

import torch
from sqlalchemy import Connection

from topline.errors import InputError
from topline.jobs.rows import Job
from topline.jobs.stage import Stage
from topline.music.guard import CopyIndex
from topline.music.search import SHIPPED_SPACE, Search
from topline.preference.networks import Networks, shipped
from topline.preference.optimiser import Optimiser
from topline.preference.rounds import PastRound, Round, frame_of, make_round
from topline.preference.space import Space
from topline.store import searches
from topline.store.database import Database
from topline.store.search_spaces import find_space, space_version
from topline.store.shipped import shipped_copy_index


def stages(db: Database) -> list[Stage[Round]]:
    torch.set_num_threads(1)  # a round is too small to share

    @lru_cache(maxsize=4)
    def learnt(name: str, _version: str) -> tuple[Networks, CopyIndex]:
        if name == SHIPPED_SPACE:
            return shipped(), CopyIndex(shipped_copy_index())
        with db.read() as connection:
            trained = find_space(connection, name)
        return Networks.from_bytes(trained.weights), CopyIndex(trained.copy_index)

    decoded = lru_cache(maxsize=64)(Space)  # 1.3 MB each

    def optimiser_for(search: Search, version: str) -> Optimiser:
        networks, guard = learnt(search.space, version)
        return Optimiser(decoded(networks, frame_of(search)), guard, search.seed)

    def make(job: Job) -> Round:
        search_id, number = _round_of(job)
        with db.read() as connection:
            search = searches.find_search(connection, search_id)
            rows = searches.rounds_of(connection, search_id)
            if not (search and rows):
                raise InputError("search", "it has been deleted")
            version = space_version(connection, search.space)
        past = [
            PastRound(
                row.number,
                searches.candidates_of(row),
                row.candidate,
                json.loads(row.exploration),
                searches.edit_of(row),
            )
            for row in searches.path_to(rows, number)
        ]
        return make_round(optimiser_for(search, version), past, number)

    def finish(connection: Connection, done: Sequence[tuple[Job, Round]]) -> None:
        for job, made in done:
            searches.finish_round(connection, *_round_of(job), *made)

    def fail(connection: Connection, job: Job, reason: str) -> None:
        searches.fail_round(connection, *_round_of(job), reason)

    make_round(optimiser_for(Search(), "shipped"), [], 1)  # compiles before anyone is waiting
    return [Stage(searches.QUEUE, lambda jobs: [make(job) for job in jobs], finish, fail)]


def _round_of(job: Job) -> tuple[str, int]:
    search_id, number = job.subject.split(":")
    return search_id, int(number)
