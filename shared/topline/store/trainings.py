"""Training runs that were asked for through the API."""

from typing import Any

from sqlalchemy import Column, Connection, Row, Table, Text, insert, select, update

from topline.music.training import Training
from topline.store.corpora import songs_of
from topline.store.models import check_new_name, find_card
from topline.store.schema import Moment, metadata, new_id, now

trainings = Table(
    "trainings",
    metadata,
    Column("id", Text, primary_key=True),
    Column("options", Text, nullable=False),
    Column("model", Text),  # name@version, once it is done
    Column("error", Text),
    Column("created_at", Moment, nullable=False),
)


def check_training(connection: Connection, options: Training) -> None:
    """Refuse at once what names a corpus or a model that is not there."""
    check_new_name(options.name)
    for corpus in options.corpora:
        songs_of(connection, corpus, splits=())
    for model in (options.base, *options.teachers):
        find_card(connection, model)


def add_training(connection: Connection, options: Training) -> str:
    """The caller enqueues a job on `train` with this id, and the options' JSON as its payload."""
    check_training(connection, options)
    training_id = new_id()
    row = {"id": training_id, "options": options.model_dump_json(), "created_at": now()}
    connection.execute(insert(trainings), row)
    return training_id


def find_training(connection: Connection, training_id: str) -> Row[Any] | None:
    return connection.execute(select(trainings).filter_by(id=training_id)).first()


def end_training(
    connection: Connection, training_id: str, model: str | None = None, error: str | None = None
) -> None:
    connection.execute(update(trainings).filter_by(id=training_id).values(model=model, error=error))
