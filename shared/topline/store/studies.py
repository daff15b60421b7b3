"""Studies and their latest reports. A study has the id of its set of clips."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    ForeignKey,
    Row,
    Table,
    Text,
    delete,
    insert,
    select,
    update,
)

from topline.store.clips import clip_sets
from topline.store.database import upsert
from topline.store.schema import Moment, metadata, new_id

studies = Table(
    "studies",
    metadata,
    Column("id", ForeignKey("clip_sets.id", ondelete="CASCADE"), primary_key=True),
    Column("file", Text, nullable=False),  # TOML, as the researcher wrote it; never changed
    Column("warnings", Text, nullable=False),  # JSON
    Column("pilot_key", Text, nullable=False),
    Column("opened_at", Moment),
    Column("closed_at", Moment),
)
study_reports = Table(
    "study_reports",
    metadata,
    Column("study_id", ForeignKey("studies.id", ondelete="CASCADE"), primary_key=True),
    Column("pilot", Boolean, primary_key=True),
    Column("edition", Text, nullable=False),  # names the state of the data that it was made from
    Column("results", Text, nullable=False),  # JSON
    Column("html", Text, nullable=False),
)
_STUDIES = select(studies, *clip_sets.c["songs", "digest", "error", "created_at"]).join(clip_sets)


def add_study(connection: Connection, set_id: str, file: str, warnings: str) -> None:
    row = {"id": set_id, "file": file, "warnings": warnings, "pilot_key": new_id()}
    connection.execute(insert(studies), row)


def find_study(connection: Connection, study_id: str, lock: bool = False) -> Row[Any] | None:
    query = _STUDIES.where(studies.c.id == study_id)
    if lock:  # against others who lock it, but not against new rows that refer to it
        query = query.with_for_update(of=studies, key_share=True)
    return connection.execute(query).first()


def all_studies(connection: Connection) -> Sequence[Row[Any]]:
    return connection.execute(_STUDIES.order_by(clip_sets.c.created_at.desc())).all()


def update_study(connection: Connection, study_id: str, **columns: Any) -> None:
    connection.execute(update(studies).filter_by(id=study_id).values(columns))


def find_report(connection: Connection, study_id: str, pilot: bool) -> Row[Any] | None:
    query = select(study_reports).filter_by(study_id=study_id, pilot=pilot)
    return connection.execute(query).first()


def keep_report(connection: Connection, study_id: str, pilot: bool, **report: str) -> None:
    row = upsert(connection, study_reports).values(study_id=study_id, pilot=pilot, **report)
    connection.execute(row.on_conflict_do_update(index_elements=["study_id", "pilot"], set_=report))


def drop_reports(connection: Connection, study_id: str) -> None:
    connection.execute(delete(study_reports).filter_by(study_id=study_id))
