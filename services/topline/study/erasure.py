"""Deleting a participant's data, with the searches and the stored reports that hold some of it."""

from typing import Any

from sqlalchemy import Connection, Row

from topline.errors import quoted
from topline.store import participants as store
from topline.store.searches import delete_search
from topline.store.studies import drop_reports
from topline.study.lifecycle import study_named
from topline.study.refusals import MissingError
from topline.study.report.editions import ask_for_report
from topline.study.steps import read_given


def withdraw(connection: Connection, person: Row[Any]) -> None:
    """The participant's own wish. The ids stay, so that nobody takes part twice or goes unpaid."""
    _erase_answers(connection, person)
    store.update_participant(connection, person, status="withdrawn", search_id=None, flags="")


def forget(connection: Connection, study_id: str, name: str) -> None:
    """Leave no trace of the person with this pseudonym or recruiter's id."""
    study_named(connection, study_id)
    for column in ("pseudonym", "recruiter_id") if name.isprintable() else ():
        if person := store.find_participant(connection, study_id, **{column: name.strip()}):
            store.lock_participant(connection, person.token)
            _erase_answers(connection, person)
            store.delete_participant(connection, person.id)
            return
    raise MissingError(
        "participant", f"nobody in this study has the pseudonym or id {quoted(name)}"
    )


def _erase_answers(connection: Connection, person: Row[Any]) -> None:
    answers = store.answers_by(connection, person.id)
    for search in [person.search_id, *(read_given(row.given).get("search") for row in answers)]:
        if isinstance(search, str):
            delete_search(connection, search)
    store.delete_answers(connection, person.id)
    store.free_place(connection, person.id)
    drop_reports(connection, person.study_id)
    ask_for_report(connection, person.study_id, person.pilot)  # to replace one being made now
