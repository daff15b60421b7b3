"""The study worker: it renders clips and makes reports."""

from typing import Any

from topline.jobs.stage import Stage
from topline.store.database import Database
from topline.study.report import making
from topline.study.stimuli import rendering


def stages(db: Database) -> list[Stage[Any]]:
    return [making.stage(db), rendering.stage(db)]
