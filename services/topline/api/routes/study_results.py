"""A study's report, which the study worker makes, and its tables."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Response
from fastapi.responses import StreamingResponse
from sqlalchemy import Row
from starlette.concurrency import run_in_threadpool

from topline.api.context import LONGEST_WAIT, Db, Waiting, needs
from topline.api.downloads import download
from topline.api.replies import PRIVATE
from topline.api.schemas import as_file
from topline.api.study_replies import REFUSING
from topline.store.database import Database
from topline.store.studies import find_report
from topline.study.design import parse_design
from topline.study.exports import TABLES, export_table
from topline.study.lifecycle import study_named
from topline.study.report.editions import as_one_file, ask_for_report, edition_of

router = APIRouter(prefix="/v1/studies", tags=["studies"], dependencies=[needs("admin"), REFUSING])
Pilot = Annotated[bool, Query(description="The pilots' answers, in place of the participants'.")]


async def _current_report(db: Db, waiter: Waiting, study_id: str, pilot: Pilot = False) -> Row[Any]:
    """A report that holds every answer stored before this request."""
    before, subject = await run_in_threadpool(_ask_if_stale, db, study_id, pilot)
    if subject:
        await waiter.finished(subject, LONGEST_WAIT)
    report = await run_in_threadpool(_stored, db, study_id, pilot)
    if not report or (subject and report.edition == before):
        raise HTTPException(503, "the report is still being made; ask again", {"Retry-After": "5"})
    return report


Report = Annotated[Row[Any], Depends(_current_report)]


@router.get("/{study_id}/report.json", response_model=dict[str, Any])
async def results(report: Report) -> Response:
    """Every number in the report. What the answers cannot tell is null."""
    return Response(report.results, headers=PRIVATE, media_type="application/json")


@router.get("/{study_id}/report.html", response_class=Response, responses=as_file("text/html"))
def report_file(
    db: Db,
    study_id: str,
    report: Report,
    bare: Annotated[bool, Query(description="Only the <article>, to show in a page.")] = False,
) -> Response:
    """The report as one file, with its plots."""
    with db.read() as connection:
        title = parse_design(study_named(connection, study_id).file).title
    html = report.html if bare else as_one_file(title, report.html)
    return _file([html.encode()], "text/html", f"{title} report", "html")


@router.get("/{study_id}/{table}.csv", response_class=Response, responses=as_file("text/csv"))
def table_file(
    db: Db,
    study_id: str,
    table: Annotated[str, Path(pattern=f"^({'|'.join(TABLES)})$")],
    pilot: Pilot = False,
) -> Response:
    """Only `payments` holds the recruiter's ids."""
    with db.read() as connection:
        study = study_named(connection, study_id)

    def pieces() -> Iterator[bytes]:
        with db.read() as connection:
            yield from export_table(connection, study, table, pilot)

    return _file(pieces(), "text/csv", f"{parse_design(study.file).title} {table}", "csv")


def _file(pieces: Iterable[bytes], media_type: str, title: str, ending: str) -> Response:
    named = download(b"", media_type, title, ending).headers["Content-Disposition"]
    return StreamingResponse(pieces, 200, PRIVATE | {"Content-Disposition": named}, media_type)


def _stored(db: Database, study_id: str, pilot: bool) -> Row[Any] | None:
    with db.read() as connection:
        return find_report(connection, study_id, pilot)


def _ask_if_stale(db: Database, study_id: str, pilot: bool) -> tuple[str | None, str | None]:
    """The stored report's edition, and the subject of the job that replaces it, if one must."""
    with db.read() as connection:
        wanted = edition_of(connection, study_named(connection, study_id), pilot)
        report = find_report(connection, study_id, pilot)
    if report and report.edition == wanted:
        return wanted, None
    with db.write() as connection:
        return report.edition if report else None, ask_for_report(connection, study_id, pilot)
