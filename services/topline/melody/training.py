"""The training loop of every melody model: a progress bar, resume, and the best epoch kept."""

import copy
import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn
from tqdm import tqdm

from topline.files import write_whole


class Course(Protocol):
    """What a network is taught."""

    def lessons(
        self, network: nn.Module, rng: np.random.Generator
    ) -> Iterator[tuple[Tensor, float]]:
        """One epoch: each batch's loss, and the share of the epoch done with it."""

    def exam(self, network: nn.Module) -> float:
        """How far off the network is on songs that it is not trained on, as in nats a note."""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    weight_decay: float = 0.0
    anneal: bool = False  # warm up over an epoch, then fall in a straight line
    averaging: float = 0.0  # decay of a running mean of the weights, which is what gets examined
    patience: int | None = None  # stop after this many epochs without a better exam
    momentum: float = 0.9  # Adam's β1
    seed: int = 0


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    """Tiny gradients would slow a CPU down. The mode is the whole thread's, so it is undone."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_flushing_denormals()
def train(
    network: nn.Module,
    course: Course,
    schedule: Schedule,
    checkpoint: Path | None = None,
    accept: Callable[[nn.Module], bool] = lambda network: True,
    watch: Callable[[nn.Module, int], None] = lambda network, epochs: None,
) -> list[float]:
    """Leave the best epoch's weights in `network`, and return the exam after each epoch.

    The first exam is of the starting weights. A run goes on from `checkpoint` if that exists.
    Training ends, without that epoch, when `accept` turns one down. `watch` sees the others.
    """
    optimiser = torch.optim.AdamW(
        network.parameters(),
        schedule.learning_rate,
        (schedule.momentum, 0.999),
        weight_decay=schedule.weight_decay,
        fused=True,
    )
    mean, best = copy.deepcopy(network).eval(), copy.deepcopy(network)
    copies = nn.ModuleDict({"live": network, "mean": mean, "best": best})
    if checkpoint and checkpoint.exists():
        exams = _resume(checkpoint, copies, optimiser)
    else:
        exams = [course.exam(mean)]
    average = get_ema_multi_avg_fn(schedule.averaging)
    shape = "{l_bar}{bar}| epoch {n:.1f} of {total} [{elapsed}<{remaining}{postfix}]"
    with tqdm(total=schedule.epochs, initial=len(exams) - 1, bar_format=shape, disable=None) as bar:
        for epoch in range(len(exams) - 1, schedule.epochs):
            if schedule.patience and epoch - int(np.argmin(exams)) >= schedule.patience:
                break
            rng = np.random.default_rng([schedule.seed, epoch])
            torch.manual_seed(rng.integers(2**62))
            for loss, share in course.lessons(network.train(), rng):
                optimiser.param_groups[0]["lr"] = _learning_rate(schedule, epoch + share)
                optimiser.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
                optimiser.step()
                if schedule.averaging:
                    average(list(mean.parameters()), list(network.parameters()), 0)
                bar.update(epoch + share - bar.n)
            if not schedule.averaging:
                mean.load_state_dict(network.state_dict())
            exam = course.exam(mean)
            if not math.isfinite(exam) or not accept(mean):
                break
            if exam < min(exams):
                best.load_state_dict(mean.state_dict())
            exams.append(exam)
            watch(mean, epoch + 1)
            bar.set_postfix_str(f"validation {exam:.3f}")
            if checkpoint:
                _save(checkpoint, copies, optimiser, exams)
    network.load_state_dict(best.state_dict())
    network.eval()
    return exams


def _learning_rate(schedule: Schedule, epoch: float) -> float:
    if not schedule.anneal:
        return schedule.learning_rate
    return schedule.learning_rate * min(2 * epoch + 0.05, 1.02 - epoch / schedule.epochs)


def _save(path: Path, copies: nn.Module, optimiser: torch.optim.AdamW, exams: list[float]) -> None:
    tensors = {name: weights.clone() for name, weights in copies.state_dict().items()}
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"adam.{index}.{name}": moment for name, moment in moments.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, safetensors.torch.save(tensors, {"exams": json.dumps(exams)}))


def _resume(path: Path, copies: nn.Module, optimiser: torch.optim.AdamW) -> list[float]:
    tensors = safetensors.torch.load_file(path)
    state = optimiser.state_dict()
    for name in [name for name in tensors if name.startswith("adam.")]:
        _, index, moment = name.split(".")
        state["state"].setdefault(int(index), {})[moment] = tensors.pop(name)
    optimiser.load_state_dict(state)
    copies.load_state_dict(tensors)
    with safetensors.safe_open(path, "pt") as file:
        exams: list[float] = json.loads(file.metadata()["exams"])
    return exams
