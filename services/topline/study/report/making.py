"""The stage that makes reports. A job's subject is the study's id, then `:main` or `:pilot`."""

from collections.abc import Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, Row

from topline.jobs.rows import Job
from topline.jobs.stage import Stage
from topline.store.clips import clips_of
from topline.store.database import Database
from topline.store.studies import find_study, keep_report
from topline.study.design import parse_design
from topline.study.lifecycle import study_named
from topline.study.records import people_of
from topline.study.report.editions import QUEUE, edition_of

Report = dict[str, str]


def make_report(connection: Connection, study: Row[Any], pilot: bool) -> Report:
    from topline.study.report.article import article_of
    from topline.study.report.results import results_of

    edition, design = edition_of(connection, study, pilot), parse_design(study.file)
    people = list(people_of(connection, study.id, pilot))
    results = results_of(study, design, clips_of(connection, study.id), people, pilot)
    return {
        "edition": edition,
        "results": msgspec.json.encode(results).decode(),
        "html": article_of(results, design),
    }


def stage(db: Database) -> Stage[Report]:
    def make(job: Job) -> Report:
        study_id, pilot = _subject(job)
        with db.read() as connection:
            return make_report(connection, study_named(connection, study_id), pilot)

    def finish(connection: Connection, done: Sequence[tuple[Job, Report]]) -> None:
        for job, report in done:
            study_id, pilot = _subject(job)
            if find_study(connection, study_id):
                keep_report(connection, study_id, pilot, **report)

    return Stage(QUEUE, lambda jobs: [make(job) for job in jobs], finish, lambda *failure: None)


def _subject(job: Job) -> tuple[str, bool]:
    study_id, _, kind = job.subject.partition(":")
    return study_id, kind == "pilot"
