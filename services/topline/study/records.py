"""A study's participants and answers, as reports and exports read them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row

from topline.store.participants import participants_of
from topline.study.exclusions import Answer
from topline.study.steps import Given, Kind, read_given, read_plan

_CHECKS_TO_REFUSE_PAY = 2  # Prolific's rule for studies of five minutes or more


class Person(NamedTuple):
    row: Row[Any]
    answers: list[Answer]

    @property
    def usable(self) -> bool:
        return bool(self.row.status == "finished" and not self.row.flags)

    @property
    def expertise(self) -> str:
        return str(self.said("expertise").get("expertise", ""))

    def said(self, kind: Kind, method: str | None = None) -> Given:
        """The first answer of this kind, or nothing."""
        found = (g for step, g, _ in self.answers if step.kind == kind and step.method == method)
        return next(found, {})


def outcome_of(person: Row[Any]) -> str:
    """What the recruiter is told. Whoever finished is owed, even after deleting their answers."""
    if person.status not in ("finished", "withdrawn") or person.step < len(read_plan(person.plan)):
        return str(person.status)
    return "failed_attention" if person.failed_checks >= _CHECKS_TO_REFUSE_PAY else "completed"


def people_of(connection: Connection, study_id: str, pilot: bool) -> Iterator[Person]:
    for row, answers in participants_of(connection, study_id, pilot):
        plan = read_plan(row.plan)
        yield Person(row, [Answer(plan[a.step], read_given(a.given), a.seconds) for a in answers])
