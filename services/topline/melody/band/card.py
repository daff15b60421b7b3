"""The shipped band's weights, and the card that says where they came from."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
import safetensors.numpy

from topline.files import write_whole
from topline.melody.models import weights_of
from topline.melody.whole_song.layers import Weights
from topline.store.shipped import version_of

if TYPE_CHECKING:
    from topline.melody.band.network import Network

SHIPPED = Path(__file__).with_name("weights")
_WEIGHTS, _CARD = "band.safetensors", "band.json"


class BandCard(msgspec.Struct, frozen=True, kw_only=True):
    name: str = "band"
    version: str
    sizes: dict[str, int]  # the network's arguments
    parameters: int
    data: dict[str, str]  # each set trained on, with its credit and terms
    training: dict[str, Any]

    @property
    def reference(self) -> str:
        return f"{self.name}@{self.version}"


def shipped_band() -> tuple[BandCard, Weights]:
    card = msgspec.json.decode((SHIPPED / _CARD).read_bytes(), type=BandCard)
    halves = safetensors.numpy.load_file(SHIPPED / _WEIGHTS)
    return card, {name: array.astype(np.float32) for name, array in halves.items()}


def ship_band(network: "Network", data: dict[str, str], folder: Path, **training: Any) -> BandCard:
    weights = weights_of(network)
    card = BandCard(
        version=version_of(weights),
        sizes=network.sizes,
        parameters=sum(tensor.numel() for tensor in network.parameters()),
        data=data,
        training=training,
    )
    folder.mkdir(parents=True, exist_ok=True)
    write_whole(folder / _WEIGHTS, weights)
    write_whole(folder / _CARD, msgspec.json.format(msgspec.json.encode(card)) + b"\n")
    return card
