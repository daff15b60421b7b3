"""The melody models, and training new ones on a corpus."""

from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Body, HTTPException, Response
from pydantic import BaseModel
from sqlalchemy import Connection, Row, select
from starlette.concurrency import run_in_threadpool

from topline.api.context import Db, Patience, Waiting, needs
from topline.api.schemas import shaped
from topline.errors import InputError
from topline.jobs.rows import BULK, enqueue, unfinished
from topline.music.training import Training
from topline.store.database import Database
from topline.store.models import all_cards, find_card
from topline.store.shipped import Card
from topline.store.trainings import add_training, find_training, trainings

router = APIRouter(prefix="/v1", tags=["models"])
_ADMIN = [needs("admin")]


class TrainingResource(BaseModel):
    id: str
    status: Literal["queued", "running", "done", "failed"]
    created_at: datetime
    options: Training
    model: str | None  # name@version
    error: str | None


@router.get("/models", response_model=shaped(list[Card]))
def list_models(db: Db) -> list[dict[str, Any]]:
    """The card of every model: the shipped ones, then each trained version, newest first."""
    with db.read() as connection:
        return [msgspec.to_builtins(card) for card in all_cards(connection)]


@router.get("/models/{reference}", response_model=shaped(Card))
def read_model(db: Db, reference: str) -> dict[str, Any]:
    """The card of `name@version`, or of the newest version of `name`."""
    with db.read() as connection:
        try:
            return dict(msgspec.to_builtins(find_card(connection, reference)))
        except InputError as error:
            raise HTTPException(404, error.message) from None


@router.post("/models", status_code=202, dependencies=_ADMIN)
async def train(
    db: Db,
    waiter: Waiting,
    patience: Patience,
    options: Annotated[Training, Body(examples=[{"name": "mine", "corpora": ["sketches"]}])],
    response: Response,
) -> TrainingResource:
    """Fine-tune or train a model. Asking again while it is under way starts no second run."""
    training = await run_in_threadpool(_start, db, options)
    if await waiter.finished(training, patience):
        response.status_code = 200
    response.headers["Location"] = f"/v1/trainings/{training}"
    return await run_in_threadpool(_read, db, training)


@router.get("/trainings", dependencies=_ADMIN)
def list_trainings(db: Db) -> list[TrainingResource]:
    """The latest twenty, newest first."""
    with db.read() as connection:
        latest = select(trainings).order_by(trainings.c.created_at.desc()).limit(20)
        return [_resource(connection, row) for row in connection.execute(latest).all()]


@router.get("/trainings/{training}", dependencies=_ADMIN)
async def read_training(
    db: Db, waiter: Waiting, patience: Patience, training: str
) -> TrainingResource:
    """Honours `Prefer: wait=N`."""
    await waiter.finished(training, patience)
    return await run_in_threadpool(_read, db, training)


def _start(db: Database, options: Training) -> str:
    asked = options.model_dump_json()
    under_way = select(trainings.c.id).filter_by(options=asked, model=None, error=None)
    with db.write() as connection:
        if not (training := connection.scalar(under_way)):
            training = add_training(connection, options)
            enqueue(connection, "train", training, asked, BULK)
    return str(training)


def _read(db: Database, training: str) -> TrainingResource:
    with db.read() as connection:
        if row := find_training(connection, training):
            return _resource(connection, row)
    raise HTTPException(404, "there is no such training")


def _resource(connection: Connection, row: Row[Any]) -> TrainingResource:
    # A job that is gone has ended since the row was read, so it was running.
    held = unfinished(connection, [row.id]).get(row.id, True)
    return TrainingResource(
        id=row.id,
        status="done" if row.model else "failed" if row.error else "running" if held else "queued",
        created_at=row.created_at,
        options=Training.model_validate_json(row.options),
        model=row.model,
        error=row.error,
    )
