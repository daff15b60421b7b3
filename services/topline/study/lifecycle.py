"""A study's life: made from a file, prepared, opened, closed. Its file and clips never change."""

import json
import re
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import Connection, Row

from topline.store.clips import clip_progress, delete_clip_set
from topline.store.participants import headcount
from topline.store.schema import ID_PATTERN, now
from topline.store.studies import add_study, find_study, update_study
from topline.study.design import parse_design
from topline.study.outlook import Checked
from topline.study.recruiters import link_query
from topline.study.refusals import ConflictError, MissingError
from topline.study.stimuli.names import BEEPS, TONES
from topline.study.stimuli.orders import Recipe, order_clips

State = Literal["preparing", "failed", "ready", "open", "closed"]


class Summary(Struct, frozen=True):
    id: str
    title: str
    design: str
    state: State
    rehearsal: bool
    error: str | None
    warnings: list[str]
    clips_done: int
    clips: int
    wanted: int  # usable finishers
    people: dict[str, int]  # by status, with finishers as usable or excluded; pilots apart
    pilots: int
    link: str  # both follow the server's address
    pilot_link: str
    created_at: datetime


def create(connection: Connection, file: str, checked: Checked) -> str:
    design, sources, outlook = checked
    recipe = Recipe(design.clips.seconds, design.clips.backing, design.songs_each if sources else 0)
    check_sounds = [*BEEPS, *(TONES if design.screening.headphones else ())]
    study_id = order_clips(connection, recipe, sources, check_sounds)
    add_study(connection, study_id, file, json.dumps(outlook.warnings))
    return study_id


def study_named(connection: Connection, study_id: str, lock: bool = False) -> Row[Any]:
    study = find_study(connection, study_id, lock) if re.fullmatch(ID_PATTERN, study_id) else None
    if not study:
        raise MissingError("study", "there is no study with this id")
    return study


def state_of(study: Row[Any]) -> State:
    if not study.songs:
        return "failed" if study.error else "preparing"
    return "closed" if study.closed_at else "open" if study.opened_at else "ready"


def open_study(connection: Connection, study_id: str) -> None:
    """A closed study can be opened again."""
    study = study_named(connection, study_id, lock=True)
    if not study.songs:
        raise ConflictError("study", study.error or "its clips are still being made; wait for them")
    update_study(connection, study_id, opened_at=study.opened_at or now(), closed_at=None)


def close_study(connection: Connection, study_id: str) -> None:
    """Those who have begun may finish, and be paid."""
    study = study_named(connection, study_id, lock=True)
    if not study.opened_at:
        raise ConflictError("study", "it has not been opened")
    update_study(connection, study_id, closed_at=study.closed_at or now())


def delete_study(connection: Connection, study_id: str) -> None:
    study = study_named(connection, study_id, lock=True)
    if state_of(study) == "open":
        raise ConflictError("study", "it is open; close it first")
    if any(not group.pilot for group in headcount(connection, study_id)):
        raise ConflictError("study", "people have taken part, and their answers would be lost")
    delete_clip_set(connection, study_id)


def summary_of(connection: Connection, study: Row[Any]) -> Summary:
    design, groups = parse_design(study.file), headcount(connection, study.id)
    people = {"usable": 0, "excluded": 0, "live": 0}
    for group in (group for group in groups if not group.pilot):
        finisher = "usable" if group.usable else "excluded"
        people[finisher if group.status == "finished" else group.status] = group.people
    return Summary(
        study.id,
        design.title,
        design.design,
        state_of(study),
        design.rehearsal is not None,
        study.error,
        json.loads(study.warnings),
        *clip_progress(connection, study.id),
        design.participants,
        people,
        sum(group.people for group in groups if group.pilot),
        f"/study/{study.id}{link_query(design.recruiting)}",
        f"/study/{study.id}?pilot={study.pilot_key}",
        study.created_at,
    )
