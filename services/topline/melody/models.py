"""A melody model, loaded and ready: what the worker and the commands hold."""

import copy
from collections.abc import Callable, Sequence
from functools import partial

import safetensors.torch
import torch
from torch import nn

from topline.errors import InputError
from topline.melody.brief import Brief
from topline.melody.exact import snap_weights
from topline.melody.scoring import Score, SectionNats, score
from topline.melody.sixteenths import Written
from topline.melody.whole_song import network as whole_network
from topline.melody.whole_song import sampler as whole_sampler
from topline.melody.whole_song import scoring as whole_scoring
from topline.melody.word_lstm import network as word_network
from topline.melody.word_lstm import sampler as word_sampler
from topline.melody.word_lstm import scoring as word_scoring
from topline.music.guard import CopyIndex
from topline.music.song import Song
from topline.store.shipped import Model

Network = whole_network.Network | word_network.Network


def choose_device(asked: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if asked == "auto":
        return torch.device(next(name for name, there in present.items() if there))
    if not present[asked]:
        raise InputError("TOPLINE_DEVICE", f"this machine has no {asked}; use auto or cpu")
    return torch.device(asked)


def network_of(model: Model) -> Network:
    kind = whole_network if model.card.architecture == "topline" else word_network
    network: Network = kind.Network(**model.card.sizes)
    network.load_state_dict(safetensors.torch.load(model.weights))
    return network.eval()


def weights_of(network: nn.Module) -> bytes:
    """The weights on the sampler's grid, which half precision holds exactly below 2."""
    network = copy.deepcopy(network)
    snap_weights(network)
    tensors = network.state_dict().items()
    return safetensors.torch.save({k: v.half() if v.is_floating_point() else v for k, v in tensors})


class MelodyModel:
    def __init__(self, model: Model, device: torch.device) -> None:
        self.card, self.copies = model.card, CopyIndex(model.copy_index)
        self.network = network = network_of(model).to(device).requires_grad_(False)
        self.write: Callable[[Sequence[Brief], Callable[[], None]], list[Written]]
        self._section_nats: SectionNats
        if isinstance(network, whole_network.Network):
            self.write = whole_sampler.Sampler(network, self.copies).write
            self._section_nats = partial(whole_scoring.section_nats, network)
        else:
            self.write = word_sampler.Sampler(network).write
            self._section_nats = partial(word_scoring.section_nats, network)

    def score(self, song: Song) -> Score:
        return score(self._section_nats, song)

    def stand_ins(self, song: Song) -> dict[str, str]:
        """The chord pairs that the model does not know, each with the one used in its place."""
        if isinstance(self.network, whole_network.Network):
            return {}
        return self.network.stand_ins(song)
