"""A melody model, loaded and ready: what the worker and the commands hold.

Torch takes over a second to import, and `topline` does without it on a CPU.
"""

import copy
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import safetensors.numpy

from topline.errors import InputError
from topline.melody.brief import Brief
from topline.melody.exact import snap_weights
from topline.melody.scoring import Score, score
from topline.melody.sixteenths import Written
from topline.music.guard import CopyIndex
from topline.music.song import Song
from topline.store.shipped import Architecture, Card, Model, version_of

if TYPE_CHECKING:
    import torch
    from torch import nn

    from topline.settings import Settings

# Each package has `network.Network` and `sampler.Sampler`, and `scoring` if it has a likelihood.
_PACKAGES = {"topline": "whole_song", "word-lstm": "word_lstm", "gan": "gan"}


class Take(NamedTuple):
    words: Written
    stand_ins: dict[str, str]  # the chord pairs that the model does not know, and what it used


def choose_device(asked: str) -> "torch.device":
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if asked == "auto":
        return torch.device(next(name for name, there in present.items() if there))
    if not present[asked]:
        raise InputError("TOPLINE_DEVICE", f"this machine has no {asked}; use auto or cpu")
    return torch.device(asked)


def _module(architecture: Architecture, name: str) -> ModuleType:
    """Imported on first use, so that no model's start waits for another's code."""
    return import_module(f"topline.melody.{_PACKAGES[architecture]}.{name}")


def network_of(model: Model) -> "nn.Module":
    import safetensors.torch

    network: nn.Module = _module(model.card.architecture, "network").Network(**model.card.sizes)
    network.load_state_dict(safetensors.torch.load(model.weights))
    return network.eval()


def weights_of(network: "nn.Module") -> bytes:
    """The weights on the sampler's grid, which half precision holds exactly below 2."""
    import safetensors.torch

    network = copy.deepcopy(network)
    snap_weights(network)
    tensors = network.state_dict().items()
    return safetensors.torch.save({k: v.half() if v.is_floating_point() else v for k, v in tensors})


def model_of(network: "nn.Module", architecture: Architecture, name: str) -> Model:
    """The network as a model, with a card that says nothing yet of how it was made."""
    weights = weights_of(network)
    card = Card(
        name=name,
        version=version_of(weights),
        architecture=architecture,
        sizes=cast("dict[str, int]", network.sizes),
        parameters=sum(tensor.numel() for tensor in network.parameters()),
        data={},
        training={},
        metrics={},
    )
    return Model(card, weights, b"")


class MelodyModel:
    def __init__(self, model: Model, device: "torch.device | str") -> None:
        self.card, self.copies = model.card, CopyIndex(model.copy_index)
        self.on_cpu = str(device) == "cpu"
        self.network: Any  # what the architecture's `scoring` takes
        sampler = _module(self.card.architecture, "sampler").Sampler
        if self.card.architecture == "topline":  # which avoids copies as it writes
            stepper = _module("topline", "stepper").stepper_on
            self.network = stepper(safetensors.numpy.load(model.weights), str(device))
            self._sampler = sampler(self.network, self.copies)
        else:
            self.network = network_of(model).to(device).requires_grad_(False)
            self._sampler = sampler(self.network)

    def takes(
        self, briefs: Sequence[Brief], pause: Callable[[], None] = lambda: None
    ) -> list[Take]:
        """One for each brief. `pause` is called between steps, and may write too."""
        network = self.network
        if self.card.architecture == "topline":
            return [Take(words, {}) for words in self._sampler.write(briefs, pause)]
        from topline.melody.word_lstm.conditions import conditions

        windows = [conditions(brief.song, network.bars) for brief in briefs]
        written = self._sampler.write(briefs, windows, pause)
        return list(map(Take, written, map(network.stand_ins, windows)))

    def write(
        self, briefs: Sequence[Brief], pause: Callable[[], None] = lambda: None
    ) -> list[Written]:
        return [take.words for take in self.takes(briefs, pause)]

    def score(self, song: Song) -> Score:
        if self.card.architecture == "gan":
            raise InputError(
                "model", f"{self.card.name} is a GAN, which has no likelihood; score with topline"
            )
        section_nats = _module(self.card.architecture, "scoring").section_nats
        return score(partial(section_nats, self.network), song)


def for_writing(model: Model, settings: "Settings") -> MelodyModel:
    """Outside a deployment, `auto` leaves `topline` on the CPU: it writes several songs in the
    time that torch would take to look for a GPU."""
    on_cpu = settings.device == "cpu" or (settings.device == "auto" and settings.embedded)
    if on_cpu and model.card.architecture == "topline":
        return MelodyModel(model, "cpu")
    import torch

    torch.set_num_threads(1)  # a step is too small to share; more cores want more workers
    return MelodyModel(model, choose_device(settings.device))
