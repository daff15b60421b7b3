"""Model cards, and the models that come with Topline. Reading these needs no database."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from topline.files import write_whole

SHIPPED = Path(__file__).with_name("weights")
Architecture = Literal["topline", "word-lstm", "gan"]


class Card(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    name: str
    version: str
    architecture: Architecture
    sizes: dict[str, int]  # the network's arguments
    parameters: int
    data: dict[str, str]  # each corpus trained on, with its credit and terms
    training: dict[str, Any]
    metrics: dict[str, float]  # on validation songs

    @property
    def reference(self) -> str:
        """Names exactly these weights, for ever."""
        return f"{self.name}@{self.version}"


class Model(NamedTuple):
    card: Card
    weights: bytes  # safetensors
    copy_index: bytes  # see `music.guard`


def version_of(weights: bytes) -> str:
    return hashlib.sha256(weights).hexdigest()[:12]


@cache
def shipped_cards() -> dict[str, Card]:
    cards = (msgspec.json.decode(path.read_bytes(), type=Card) for path in SHIPPED.glob("*.json"))
    return {card.name: card for card in sorted(cards, key=lambda card: card.name)}


def shipped_card(reference: str) -> Card | None:
    """The shipped model that `name` or `name@version` means, if any."""
    card = shipped_cards().get(reference.partition("@")[0])
    return card if card and reference in (card.name, card.reference) else None


@cache
def shipped_copy_index() -> bytes:
    """One index of every song that any shipped model learnt from."""
    return (SHIPPED / "copy-index.bin").read_bytes()


def shipped_model(card: Card) -> Model:
    return Model(card, (SHIPPED / f"{card.name}.safetensors").read_bytes(), shipped_copy_index())


def ship(model: Model, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    card = msgspec.json.format(msgspec.json.encode(model.card)) + b"\n"
    write_whole(folder / f"{model.card.name}.safetensors", model.weights)
    write_whole(folder / f"{model.card.name}.json", card)
    write_whole(folder / "copy-index.bin", model.copy_index)
