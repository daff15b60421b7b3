"""The public game, "human or machine?", and the host's clearing of songs for it."""

import json
from typing import Annotated

from fastapi import APIRouter, Body, Query, Response
from pydantic import BaseModel, Field

from topline.api.context import Db, needs
from topline.api.replies import json_reply
from topline.api.schemas import as_file, shaped
from topline.api.study_replies import REFUSING, sound
from topline.music.request import DEFAULT_MODEL, Options
from topline.store.game import all_decks
from topline.study import game
from topline.study.design import Clips
from topline.study.fields import Name

router = APIRouter(prefix="/v1/game", tags=["game"], dependencies=[REFUSING])
_ADMIN = [needs("admin")]


class Clearing(Options):
    corpus: Name
    songs: list[str] = Field([], max_length=1000, description="By name; all of them if empty.")
    model: Name = DEFAULT_MODEL
    clips: Clips = Clips()


class Guess(Options):
    human: bool


class GameRound(BaseModel):
    id: str
    sound: str = Field(description="The address of its clip.")


class Deck(BaseModel):
    id: str
    corpus: str
    model: str
    guesses: int
    correct: int
    songs: int | None
    error: str | None


@router.get("")
def availability(db: Db) -> dict[str, bool]:
    with db.read() as connection:
        return {"available": game.is_open(connection)}


@router.post("/rounds", status_code=201, response_model=GameRound)
def new_round(db: Db) -> Response:
    with db.write() as connection:
        round_id = game.deal(connection)
    return json_reply({"id": round_id, "sound": f"/v1/game/rounds/{round_id}/sound"}, 201)


@router.get("/rounds/{round_id}/sound", response_class=Response, responses=as_file("audio/mpeg"))
def round_sound(db: Db, round_id: str) -> Response:
    with db.read() as connection:
        return sound(game.sound_of(connection, round_id))


@router.post("/rounds/{round_id}/guess", response_model=shaped(game.Reveal))
def make_guess(
    db: Db, round_id: str, guess: Annotated[Guess, Body(examples=[{"human": True}])]
) -> Response:
    """Answers with who wrote the melody. Only a round's first guess counts."""
    with db.write() as connection:
        return json_reply(game.guess(connection, round_id, guess.human))


@router.get("/songs", response_model=list[Deck], dependencies=_ADMIN)
def cleared_songs(db: Db) -> Response:
    """What has been cleared. `songs` is null while its clips are being made."""
    with db.read() as connection:
        decks = all_decks(connection)
    return json_reply(
        [d._asdict() | {"songs": d.songs and len(json.loads(d.songs))} for d in decks]
    )


@router.post("/songs", status_code=202, response_class=Response, dependencies=_ADMIN)
def clear_songs(
    db: Db, clearing: Annotated[Clearing, Body(examples=[{"corpus": "sketches"}])]
) -> Response:
    """Declare that these songs may be played to the public."""
    with db.write() as connection:
        game.clear_songs(
            connection, clearing.corpus, clearing.songs, clearing.model, clearing.clips
        )
    return Response(status_code=202)


@router.delete("/songs", status_code=204, dependencies=_ADMIN)
def take_songs_back(db: Db, corpus: Annotated[str, Query(max_length=100)]) -> None:
    with db.write() as connection:
        game.take_back(connection, corpus)
