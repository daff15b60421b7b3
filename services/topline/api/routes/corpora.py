"""Corpora: adding files, reading the report on them, and correcting a song's labels."""

import json
from datetime import datetime
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Body, HTTPException, Query, Request, Response
from pydantic import BaseModel
from sqlalchemy import Connection, Row
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from typing_extensions import TypeAliasType

from topline.api.context import LONGEST_WAIT, Db, Patience, Waiting, needs
from topline.api.schemas import SONG, Shape, SongDocument
from topline.errors import InputError, quoted
from topline.intake.formats import format_of
from topline.intake.labels import Labels, labels_from_json, labels_to_json
from topline.intake.limits import MAX_ARCHIVE_BYTES, MAX_ENTRIES
from topline.intake.sources import arrivals_among
from topline.jobs.rows import INTERACTIVE
from topline.store import corpora, ingestions
from topline.store.database import Database
from topline.store.ingestions import Arrival, Outcome

router = APIRouter(prefix="/v1/corpora", tags=["corpora"], dependencies=[needs("admin")])
BODY_LIMITS = {"/v1/corpora/": MAX_ARCHIVE_BYTES}
Offset = Annotated[int, Query(ge=0, lt=2**31)]
Limit = Annotated[int, Query(ge=0, le=MAX_ENTRIES)]
_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}
_FORM = {
    "multipart/form-data": {
        "schema": {"type": "object", "properties": {"files": _FILES}},
        "example": {"files": [json.dumps(SONG)]},
    }
}
LabelDocument = TypeAliasType("LabelDocument", Annotated[dict[str, Any], Shape(Labels)])


class Corpus(BaseModel):
    name: str
    songs: int
    splits: dict[str, int]


class FileReport(BaseModel):
    file: str
    outcome: Outcome
    detail: str  # the cause and the mend, or what was changed on the way in
    song: str | None


class Ingestion(BaseModel):
    id: str
    corpus: str
    created_at: datetime
    status: Literal["running", "done"]
    progress: dict[Outcome, int]
    files: list[FileReport]


class SongSummary(BaseModel):
    name: str
    split: str
    title: str
    key: str
    meter: str
    bars: int
    inferred: Any  # what the file did not say, each with how surely it was found


class Member(BaseModel):
    name: str
    split: str
    file: str | None
    readable_again: bool  # with another melody track, metre or shift; JSON is not
    labels: LabelDocument
    song: SongDocument


@router.get("")
def list_corpora(db: Db) -> list[Corpus]:
    with db.read() as connection:
        sizes = corpora.corpus_sizes(connection)
    return [Corpus(name=name, songs=sum(s.values()), splits=s) for name, s in sizes.items()]


@router.delete("/{corpus}", status_code=204)
def remove_corpus(db: Db, corpus: str) -> None:
    with db.write() as connection:
        if not ingestions.remove_corpus(connection, corpus):
            raise HTTPException(404, f"there is no corpus named {quoted(corpus)}")


@router.post(
    "/{corpus}/ingestions", status_code=202, openapi_extra={"requestBody": {"content": _FORM}}
)
async def add_files(
    db: Db, waiter: Waiting, patience: Patience, corpus: str, request: Request, response: Response
) -> Ingestion:
    """Add songs, side files and zip archives to a new or old corpus. Honours `Prefer: wait=N`."""
    corpora.check_corpus_name(corpus)
    # Read here, not by FastAPI, which would take in the whole body before asking who sent it.
    async with request.form(max_files=MAX_ENTRIES) as form:
        files = [value for _, value in form.multi_items() if isinstance(value, UploadFile)]
        if not files:
            raise InputError("files", "send them as a form, as in: curl -F files=@songs.zip")
        arrivals = arrivals_among((file.filename or "", file.file) for file in files)
        ingestion = await run_in_threadpool(ingestions.start_ingestion, db, corpus, arrivals)
    if await waiter.finished(ingestion, patience):
        response.status_code = 200
    response.headers["Location"] = f"{router.prefix}/{quote(corpus)}/ingestions/{ingestion}"
    return await run_in_threadpool(read_ingestion, db, corpus, ingestion)


@router.get("/{corpus}/ingestions")
def list_ingestions(db: Db, corpus: str) -> list[Ingestion]:
    """The latest twenty, newest first, without their files."""
    with db.read() as connection:
        rows = ingestions.ingestions_of(connection, corpus, 20)
        return [_ingestion(connection, row, 0, 0) for row in rows]


@router.get("/{corpus}/ingestions/{ingestion}")
def read_ingestion(
    db: Db, corpus: str, ingestion: str, offset: Offset = 0, limit: Limit = MAX_ENTRIES
) -> Ingestion:
    """Its progress, and the report on each file."""
    with db.read() as connection:
        row = ingestions.find_ingestion(connection, ingestion)
        if not row or row.corpus != corpus:
            raise HTTPException(404, "there is no such ingestion")
        return _ingestion(connection, row, offset, limit)


@router.get("/{corpus}/songs")
def list_songs(db: Db, corpus: str, offset: Offset = 0, limit: Limit = 100) -> list[SongSummary]:
    with db.read() as connection:
        return [
            SongSummary(
                name=name,
                split=split,
                title=song.title,
                key=song.key,
                meter=song.meter,
                bars=song.bars,
                inferred=song.origin.get("inferred", {}),
            )
            for name, split, song in corpora.page_of(connection, corpus, offset, limit)
        ]


@router.get("/{corpus}/songs/{name}")
def read_member(db: Db, corpus: str, name: str) -> Member:
    with db.read() as connection:
        row = _member(connection, corpus, name)
    labels, song = json.loads(row.labels or "{}"), json.loads(row.document)
    again = bool(row.content) and format_of(row.content) != "json"
    return Member(
        name=name, split=row.split, file=row.file, readable_again=again, labels=labels, song=song
    )


@router.delete("/{corpus}/songs/{name}", status_code=204)
def remove_member(db: Db, corpus: str, name: str) -> None:
    with db.write() as connection:
        _member(connection, corpus, name)
        corpora.remove_songs(connection, corpus, name)


@router.put("/{corpus}/songs/{name}/labels")
async def correct(
    db: Db,
    waiter: Waiting,
    corpus: str,
    name: str,
    labels: Annotated[LabelDocument, Body(examples=[{"key": "A minor", "chords": {"2": "F G"}}])],
) -> Member:
    """Read the song's file again with these labels in place of any earlier ones."""
    checked = labels_to_json(labels_from_json(json.dumps(labels).encode()))
    ingestion = await run_in_threadpool(_read_again, db, corpus, name, checked)
    if not await waiter.finished(ingestion, LONGEST_WAIT):
        raise HTTPException(503, "no ingest worker has answered; the correction waits for one")
    (file,) = (await run_in_threadpool(read_ingestion, db, corpus, ingestion)).files
    await run_in_threadpool(_forget, db, ingestion)
    if file.outcome == "refused":
        raise InputError("labels", file.detail)
    return await run_in_threadpool(read_member, db, corpus, name)


def _read_again(db: Database, corpus: str, name: str, labels: str) -> str:
    with db.write() as connection:
        row = _member(connection, corpus, name)
        file, content = row.file or f"{name}.json", row.content or row.document.encode()
        if not row.file:  # a data set's song is its own source
            source = corpora.Source(file, corpora.digest_of(content), content, None)
            corpora.add_source(connection, corpus, name, source)
    return ingestions.start_ingestion(db, corpus, [Arrival(file, content, labels)], INTERACTIVE)


def _forget(db: Database, ingestion: str) -> None:
    """A correction is answered in full, and would only crowd the list of ingestions."""
    with db.write() as connection:
        ingestions.remove_ingestion(connection, ingestion)


def _member(connection: Connection, corpus: str, name: str) -> Row[Any]:
    if row := corpora.find_member(connection, corpus, name):
        return row
    raise HTTPException(404, f"{quoted(corpus)} has no song named {quoted(name)}")


def _ingestion(connection: Connection, row: Row[Any], offset: int, limit: int) -> Ingestion:
    progress = ingestions.progress(connection, row.id)
    return Ingestion(
        **row._asdict(),
        status="running" if progress["waiting"] else "done",
        progress=progress,
        files=[FileReport(**r) for r in ingestions.reports(connection, row.id, offset, limit)],
    )
