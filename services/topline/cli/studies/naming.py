"""Finding a study by the first few characters of its id."""

from typing import Any

from sqlalchemy import Connection, Row

from topline.errors import InputError, quoted
from topline.store.studies import all_studies


def study_meant(connection: Connection, typed: str) -> Row[Any]:
    start = typed.strip().lower()
    found = [study for study in all_studies(connection) if start and study.id.startswith(start)]
    if len(found) != 1:
        raise InputError(
            "study",
            f"{len(found)} studies have an id like {quoted(typed)}; see `topline study list`",
        )
    return found[0]
