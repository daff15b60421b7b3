"""The public game, "human or machine?". It shares no clip and no answer with any study."""

import json
import re
import secrets
from collections.abc import Collection
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, Row

from topline.errors import InputError, quoted
from topline.store import game as store
from topline.store.clips import clip_audio, clips_of, delete_clip_set
from topline.store.corpora import songs_of
from topline.store.models import find_card
from topline.store.schema import ID_PATTERN
from topline.study.design import Clips, System
from topline.study.refusals import MissingError
from topline.study.stimuli.casting import cast
from topline.study.stimuli.names import clip_name
from topline.study.stimuli.orders import Recipe, order_clips

_HUMAN, _MACHINE = 0, 1


class Reveal(Struct, frozen=True):
    human: bool
    correct: bool
    credit: str  # the song's name, or the model's
    crowd_correct: float  # the share of all players' guesses


def clear_songs(
    connection: Connection, corpus: str, names: Collection[str], model: str, clips: Clips
) -> str:
    """The host's word that these songs, or else the whole corpus, may be played publicly."""
    songs = songs_of(connection, corpus, ["train", "validation", "test"])
    cleared = {name: song for name, _, song in songs if not names or name in names}
    if unknown := set(names) - cleared.keys():
        raise InputError("songs", f"{quoted(corpus)} has no song named {quoted(min(unknown))}")
    card = find_card(connection, model)
    systems = (
        System(name=corpus, corpus=corpus, human=True),
        System(name=model, model=card.reference),
    )
    sources = cast(systems, clips, {_HUMAN: cleared.items()}, secrets.randbelow(2**31))
    deck_id = order_clips(connection, Recipe(clips.seconds, clips.backing, 1), sources)
    store.add_deck(connection, deck_id, corpus, card.name)
    return deck_id


def take_back(connection: Connection, corpus: str) -> None:
    decks = [deck for deck in store.all_decks(connection) if deck.corpus == corpus]
    if not decks:
        raise MissingError("corpus", f"the game has no songs of {quoted(corpus)}")
    for deck in decks:
        delete_clip_set(connection, deck.id)


def is_open(connection: Connection) -> bool:
    return any(deck.songs for deck in store.all_decks(connection))


def deal(connection: Connection) -> str:
    decks = store.all_decks(connection)
    songs = [(deck.id, song) for deck in decks for song in json.loads(deck.songs or "[]")]
    if not songs:
        raise MissingError("game", "the host has cleared no songs for it")
    return store.add_round(connection, *secrets.choice(songs), secrets.choice((True, False)))


def sound_of(connection: Connection, round_id: str) -> bytes:
    played = _round(connection, round_id)
    name = clip_name(played.song, _HUMAN if played.human else _MACHINE)
    return clip_audio(connection, played.deck_id, name)


def guess(connection: Connection, round_id: str, human: bool) -> Reveal:
    store.keep_guess(connection, _round(connection, round_id).id, human)
    played = _round(connection, round_id)
    titles = {c.song: c.source for c in clips_of(connection, played.deck_id) if c.system == _HUMAN}
    credit = titles[played.song] if played.human else played.model
    correct = played.guessed_human == played.human
    return Reveal(played.human, correct, credit, played.correct / played.guesses)


def _round(connection: Connection, round_id: str) -> Row[Any]:
    played = store.find_round(connection, round_id) if re.fullmatch(ID_PATTERN, round_id) else None
    if not played:
        raise MissingError("round", "this round is over; start another")
    return played
