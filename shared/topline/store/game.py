"""The public guessing game: the songs that the host has cleared, and the rounds being played."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    ForeignKey,
    Integer,
    Row,
    Table,
    Text,
    delete,
    insert,
    select,
    update,
)

from topline.store.clips import clip_sets
from topline.store.schema import Moment, metadata, new_id, now

ROUND_LIFE = timedelta(hours=1)

decks = Table(
    "game_decks",
    metadata,
    Column("id", ForeignKey("clip_sets.id", ondelete="CASCADE"), primary_key=True),
    Column("corpus", Text, nullable=False),
    Column("model", Text, nullable=False),
    Column("guesses", Integer, nullable=False),
    Column("correct", Integer, nullable=False),
)
rounds = Table(
    "game_rounds",
    metadata,
    Column("id", Text, primary_key=True),
    Column("deck_id", ForeignKey("game_decks.id", ondelete="CASCADE"), nullable=False),
    Column("song", Integer, nullable=False),
    Column("human", Boolean, nullable=False),
    Column("guessed_human", Boolean),
    Column("created_at", Moment, nullable=False, index=True),
)


def add_deck(connection: Connection, set_id: str, corpus: str, model: str) -> None:
    row = {"id": set_id, "corpus": corpus, "model": model, "guesses": 0, "correct": 0}
    connection.execute(insert(decks), row)


def all_decks(connection: Connection) -> Sequence[Row[Any]]:
    query = select(decks, clip_sets.c.songs, clip_sets.c.error).join(clip_sets)
    return connection.execute(query.order_by(clip_sets.c.created_at)).all()


def add_round(connection: Connection, deck_id: str, song: int, human: bool) -> str:
    connection.execute(delete(rounds).where(rounds.c.created_at < now() - ROUND_LIFE))
    round_id = new_id()
    row = {"id": round_id, "deck_id": deck_id, "song": song, "human": human, "created_at": now()}
    connection.execute(insert(rounds), row)
    return round_id


def find_round(connection: Connection, round_id: str) -> Row[Any] | None:
    query = select(rounds, *decks.c["model", "guesses", "correct"]).join(decks)
    return connection.execute(query.where(rounds.c.id == round_id)).first()


def keep_guess(connection: Connection, round_id: str, human: bool) -> None:
    """Only the first guess of a round counts."""
    first = update(rounds).filter_by(id=round_id, guessed_human=None).values(guessed_human=human)
    if played := connection.execute(first.returning(rounds.c.deck_id, rounds.c.human)).first():
        correct = decks.c.correct + int(played.human == human)
        tally = update(decks).values(guesses=decks.c.guesses + 1, correct=correct)
        connection.execute(tally.filter_by(id=played.deck_id))
