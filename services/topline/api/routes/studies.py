"""The researcher's side of a study: checking, creating, opening and closing it."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, Path, Request, Response
from pydantic import Field

from topline.api.context import Db, needs
from topline.api.replies import json_reply
from topline.api.schemas import as_file, shaped
from topline.api.study_replies import REFUSING
from topline.music.request import Options
from topline.store.database import Database
from topline.store.studies import all_studies
from topline.study import lifecycle
from topline.study.erasure import forget
from topline.study.examples import EXAMPLES, example
from topline.study.file import MAX_FILE_BYTES, decode_file
from topline.study.outlook import Outlook, check

router = APIRouter(prefix="/v1/studies", tags=["studies"], dependencies=[needs("admin"), REFUSING])
BODY_LIMITS = {"/v1/studies": MAX_FILE_BYTES}
_SUMMARY = shaped(lifecycle.Summary)
_TOML = {"application/toml": {"schema": {"type": "string"}, "example": example("models")}}
_TAKES_A_FILE = {"requestBody": {"required": True, "content": _TOML}}


class Forgetting(Options):
    participant: str = Field(max_length=200, description="A pseudonym, or a recruiter's id.")


async def _study_file(request: Request) -> str:
    return decode_file(await request.body())


File = Annotated[str, Depends(_study_file)]


@router.get("", response_model=shaped(list[lifecycle.Summary]))
def list_studies(db: Db) -> Response:
    with db.read() as connection:
        return json_reply(
            [lifecycle.summary_of(connection, row) for row in all_studies(connection)]
        )


@router.post("", status_code=201, response_model=_SUMMARY, openapi_extra=_TAKES_A_FILE)
def create_study(db: Db, file: File) -> Response:
    """Make a study from its file. It is `preparing` until its clips are made, then `ready`."""
    with db.read() as connection:
        checked = check(connection, file, {})
    with db.write() as connection:
        study_id = lifecycle.create(connection, file, checked)
    return _summary(db, study_id, 201)


@router.post("/check", response_model=shaped(Outlook), openapi_extra=_TAKES_A_FILE)
def check_study(db: Db, file: File) -> Response:
    """The power, the cost and any warnings. Nothing is stored."""
    with db.read() as connection:
        return json_reply(check(connection, file, {}).outlook)


@router.get("/examples/{name}", response_class=Response, responses=as_file("application/toml"))
def example_file(name: Annotated[str, Path(pattern=f"^({'|'.join(EXAMPLES)})$")]) -> Response:
    return Response(example(name), media_type="application/toml")


@router.get("/{study_id}", response_model=_SUMMARY)
def study(db: Db, study_id: str) -> Response:
    """Its state, its links and how many have taken part."""
    return _summary(db, study_id)


@router.post("/{study_id}/open", response_model=_SUMMARY)
def open_study(db: Db, study_id: str) -> Response:
    with db.write() as connection:
        lifecycle.open_study(connection, study_id)
    return _summary(db, study_id)


@router.post("/{study_id}/close", response_model=_SUMMARY)
def close_study(db: Db, study_id: str) -> Response:
    """Admit nobody new. Those who have begun may finish."""
    with db.write() as connection:
        lifecycle.close_study(connection, study_id)
    return _summary(db, study_id)


@router.delete("/{study_id}", status_code=204)
def delete_study(db: Db, study_id: str) -> None:
    """Only a study that is not open, and in which nobody but pilots has taken part."""
    with db.write() as connection:
        lifecycle.delete_study(connection, study_id)


@router.post("/{study_id}/forget", response_model=_SUMMARY)
def forget_participant(
    db: Db, study_id: str, forgetting: Annotated[Forgetting, Body(examples=[{"participant": "p1"}])]
) -> Response:
    """Delete all that is stored about one participant."""
    with db.write() as connection:
        forget(connection, study_id, forgetting.participant)
    return _summary(db, study_id)


def _summary(db: Database, study_id: str, status: Literal[200, 201] = 200) -> Response:
    with db.read() as connection:
        summary = lifecycle.summary_of(connection, lifecycle.study_named(connection, study_id))
    return json_reply(summary, status, Location=f"/v1/studies/{study_id}")
