"""Tidy tables. All but `payments` can be published: they hold no recruiter's or search's id."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Row

from topline.store.clips import clips_of
from topline.store.search_history import COLUMNS, candidate_rows, history
from topline.study.design import Design, parse_design
from topline.study.records import Person, outcome_of, people_of

Rows = Iterator[Sequence[object]]
TABLES = ("answers", "participants", "clips", "searches", "payments")
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")  # noqa: RUF001
_PAY = {"completed": "approve", "live": "wait"}


def public_tables(design: Design) -> tuple[str, ...]:
    return "answers", "participants", "searches" if design.tool else "clips"


def export_table(
    connection: Connection, study: Row[Any], table: str, pilot: bool
) -> Iterator[bytes]:
    """The file in pieces: UTF-8, with the mark that spreadsheets look for."""
    design, people = parse_design(study.file), people_of(connection, study.id, pilot)
    match table:
        case "answers":
            rows = _answers(design, people)
        case "participants":
            rows = _participants(design, people)
        case "clips":
            rows = _clips(design, clips_of(connection, study.id))
        case "searches":
            rows = _searches(connection, people)
        case _:
            rows = _payments(people)
    yield codecs.BOM_UTF8
    while some := list(islice(rows, 2000)):
        text = io.StringIO()
        csv.writer(text).writerows(map(_as_text, row) for row in some)
        yield text.getvalue().encode()


def _as_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_SIGNS):
        return f"'{cell}"
    return cell


def _answers(design: Design, people: Iterable[Person]) -> Rows:
    """A row for each question answered. A pair's answer is a side, and `chosen` its system."""
    yield (
        *("participant", "usable", "expertise", "step", "kind", "method", "song", "system"),
        *("system_b", "played_first", "seconds", "question", "question_order", "answer", "chosen"),
    )
    for person in people:
        who = person.row.pseudonym, person.usable, person.expertise
        for number, (step, given, seconds) in enumerate(person.answers, 1):
            names = dict(zip("AB", (design.systems[s].name for s in step.systems), strict=False))
            sides = names if len(names) == 2 else {}
            heard = step.song if names else "", names.get("A"), names.get("B")
            first = "AB"[step.first] if sides else ""
            shared = *who, number, step.kind, step.method, *heard, first, round(seconds, 2)
            asked = (item for item in given.items() if item[0] != "search")
            for order, (question, value) in enumerate(asked, 1):
                yield *shared, question, order, value, sides.get(str(value))


def _participants(design: Design, people: Iterable[Person]) -> Rows:
    yield "participant", "status", "usable", "broken_rules", "expertise", "place", "rehearsal"
    for person in people:
        row, rehearsal = person.row, design.rehearsal is not None
        yield (
            row.pseudonym,
            row.status,
            person.usable,
            row.flags,
            person.expertise,
            row.place,
            rehearsal,
        )


def _searches(connection: Connection, people: Iterable[Person]) -> Rows:
    """A row for each candidate of each round of a tool study's finished searches."""
    yield "participant", "usable", "kind", "method", *COLUMNS
    for person in people:
        for step, given, _ in person.answers:
            shared = person.row.pseudonym, person.usable, step.kind, step.method
            for record in history(connection, str(given["search"])) if "search" in given else ():
                yield from ((*shared, *row) for row in candidate_rows(record))


def _payments(people: Iterable[Person]) -> Rows:
    """With no pseudonym and no answer."""
    yield "participant_id", "submission_id", "outcome", "pay"
    for row in sorted((p.row for p in people if p.row.recruiter_id), key=lambda r: r.recruiter_id):
        outcome = outcome_of(row)
        yield row.recruiter_id, row.submission_id, outcome, _PAY.get(outcome, "review")


def _clips(design: Design, clips: Iterable[Row[Any]]) -> Rows:
    yield "song", "system", "human", "source", "first_bar", "sha256", "error"
    for clip in clips:
        system = design.systems[clip.system]
        yield (
            clip.song,
            system.name,
            system.human,
            clip.source,
            clip.first_bar + 1,
            clip.digest,
            clip.error,
        )
