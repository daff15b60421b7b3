"""The model registry: the shipped models, and those that users trained, in all their versions."""

import re

import msgspec
from sqlalchemy import Column, Connection, LargeBinary, Table, Text, select

from topline.errors import InputError, quoted
from topline.store.database import upsert
from topline.store.schema import Moment, metadata, now
from topline.store.shipped import Card, Model, shipped_card, shipped_cards, shipped_model

models = Table(
    "models",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Text, primary_key=True),
    Column("created_at", Moment, nullable=False),
    Column("card", Text, nullable=False),
    Column("weights", LargeBinary, nullable=False),
    Column("copy_index", LargeBinary, nullable=False),
)


def check_new_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise InputError("name", f"{quoted(name)} must be up to 64 letters, digits, - or _")
    if name in shipped_cards():
        raise InputError("name", f"{name} is a model that comes with Topline; choose another name")


def add_model(connection: Connection, model: Model) -> None:
    """Make this the newest version of its name."""
    card, weights, copy_index = model
    insert = upsert(connection, models).values(
        name=card.name,
        version=card.version,
        created_at=now(),
        card=msgspec.json.encode(card).decode(),
        weights=weights,
        copy_index=copy_index,
    )
    again = {"created_at": now()}
    connection.execute(insert.on_conflict_do_update(index_elements=["name", "version"], set_=again))


def all_cards(connection: Connection) -> list[Card]:
    """The shipped models, then every trained version, newest first."""
    trained = connection.scalars(select(models.c.card).order_by(models.c.created_at.desc()))
    return [*shipped_cards().values(), *(msgspec.json.decode(card, type=Card) for card in trained)]


def find_card(connection: Connection, reference: str) -> Card:
    """The card of `name@version`, or of the newest version of `name`."""
    if card := shipped_card(reference):
        return card
    cards = all_cards(connection)
    for card in cards:
        if reference in (card.name, card.reference):
            return card
    names = ", ".join(dict.fromkeys(card.name for card in cards))
    raise InputError("model", f"{quoted(reference)} is unknown; choose from {names}")


def find_model(connection: Connection, reference: str) -> Model:
    card = find_card(connection, reference)
    if shipped_card(card.reference):
        return shipped_model(card)
    files = select(models.c.weights, models.c.copy_index).filter_by(
        name=card.name, version=card.version
    )
    return Model(card, *connection.execute(files).one())
