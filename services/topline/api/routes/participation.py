"""The participant's side of a study. Every reply is the screen to show next."""

from typing import Annotated

from fastapi import APIRouter, Body, Header, Request, Response
from pydantic import BaseModel, Field, JsonValue

from topline.api.context import Db
from topline.api.replies import json_reply
from topline.api.schemas import Shape, as_file, shaped
from topline.api.study_replies import REFUSING, sound
from topline.music.request import Options
from topline.store.schema import ID_PATTERN
from topline.study.arrivals import arrive
from topline.study.erasure import withdraw
from topline.study.participation import Visit
from topline.study.screens import Screen

router = APIRouter(prefix="/v1/participation", tags=["participation"], dependencies=[REFUSING])
BODY_LIMITS = {"/v1/participation": 256 << 10}
Token = Annotated[str, Header(alias="X-Participant-Token", pattern=ID_PATTERN)]
_SCREEN = shaped(Screen)
_ARRIVALS = [{"study": "5f0c" * 8, "token": "9e41" * 8, "link": {"PROLIFIC_PID": "p1"}}]


class Arrival(Options):
    study: str = Field(max_length=64)
    token: str = Field(pattern=ID_PATTERN, description="128 random bits, made by the browser.")
    link: dict[str, str] = Field({}, max_length=50, description="The parameters of the link.")


class Joined(BaseModel):
    token: str
    screen: Annotated[object, Shape(Screen)]


@router.post("", response_model=Joined)
def join(
    db: Db, request: Request, arrival: Annotated[Arrival, Body(examples=_ARRIVALS)]
) -> Response:
    """Start or resume. Answers `{token, screen}`; send that token with every later request."""
    address = f"{request.base_url}study/{arrival.study}"
    token = arrive(db, arrival.study, arrival.token, arrival.link, address)
    with db.write() as connection:
        return json_reply({"token": token, "screen": Visit(connection, token).screen()})


@router.get("", response_model=_SCREEN)
def current_screen(db: Db, token: Token) -> Response:
    with db.write() as connection:
        return json_reply(Visit(connection, token).screen())


@router.get("/steps/{step}/sounds/{side}", response_class=Response, responses=as_file("audio/mpeg"))
def step_sound(db: Db, token: Token, step: int, side: int) -> Response:
    """A sound of the current step. The time for listening runs from the first that is fetched."""
    with db.write() as connection:
        return sound(Visit(connection, token).sound(step, side))


@router.post("/steps/{step}/search", response_model=_SCREEN)
def start_search(db: Db, token: Token, step: int) -> Response:
    """Start a tool study's search, and its clock."""
    with db.write() as connection:
        visit = Visit(connection, token)
        visit.start_search(step)
    return json_reply(visit.screen())


@router.post("/steps/{step}/answer", response_model=_SCREEN)
def answer(
    db: Db,
    token: Token,
    step: int,
    given: Annotated[dict[str, JsonValue], Body(examples=[{"source": "human", "confidence": 3}])],
) -> Response:
    """Store an answer, by question, or `{"silent": true}`. Sending it again is harmless.

    An answer that is too soon, out of order or at odds with a stored one gets 409.
    """
    with db.write() as connection:
        visit = Visit(connection, token)
        visit.answer(step, given)
    return json_reply(visit.screen())


@router.post("/withdrawal", response_model=_SCREEN)
def withdraw_answers(db: Db, token: Token) -> Response:
    """Leave the study, and delete all one's answers."""
    with db.write() as connection:
        withdraw(connection, Visit(connection, token).person)
        return json_reply(Visit(connection, token).screen())
