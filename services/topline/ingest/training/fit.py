"""One training loop for all of the analysis networks. A step is one song."""

import random
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from topline.ingest.analysis.network import WEIGHTS, Features, Network

Item = TypeVar("Item")
Example = tuple[Features, Any]  # and whatever the loss needs
Loss = Callable[[Tensor, Any], Tensor]


def fit(
    network: Network,
    outputs: int,
    train: Sequence[Item],
    validation: Sequence[Example],
    example: Callable[[Item, random.Random], Example],
    loss: Loss,
    epochs: int,
    rate: float = 3e-3,
    decay: float = 0.05,
    dropout: float = 0,
) -> None:
    """Train on fresh examples of each item, and ship the epoch that does best on validation."""
    torch.manual_seed(0)
    chance = random.Random(0)
    weights = _initial(network, validation[0][0].shape[-1], outputs)
    optimiser = torch.optim.AdamW(
        weights.values(), rate, (0.9, 0.98), weight_decay=decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        rate,
        total_steps=epochs * len(train),
        pct_start=0.05,
        anneal_strategy="linear",
        cycle_momentum=False,
    )

    def cost(features: Features, target: Any, drop: float) -> Tensor:
        inputs = torch.from_numpy(features)
        return loss(network.forward(weights, inputs, torch, lambda h: F.dropout(h, drop)), target)

    best = float("inf")
    for epoch in range(epochs):
        trained = 0.0
        for item in chance.sample(train, len(train)):
            optimiser.zero_grad()
            step = cost(*example(item, chance), dropout)
            step.backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1, foreach=True)
            optimiser.step()
            schedule.step()
            trained += step.item() / len(train)
        with torch.no_grad():
            held_out = float(np.mean([cost(*case, 0).item() for case in validation]))
        print(f"{network.name} {epoch + 1}: {trained:.4f}, validation {held_out:.4f}", flush=True)
        if held_out < best:
            best = held_out
            kept: dict[str, Any] = {key: w.detach().half().numpy() for key, w in weights.items()}
    np.savez_compressed(WEIGHTS / f"{network.name}.npz", **kept)


def _initial(network: Network, inputs: int, outputs: int) -> dict[str, Tensor]:
    width = network.width
    weights = {
        "in": torch.randn(inputs, width) / inputs**0.5,
        "in.bias": torch.zeros(width),
        "out": torch.randn(width, outputs) / width,
        "out.bias": torch.zeros(outputs),
    }
    for layer, reach in enumerate(network.dilations):
        for name in ("now", "mean", "out", *(("before", "after") if reach else ())):
            weights[f"{layer}.{name}"] = torch.randn(width, width) / (4 * width) ** 0.5
        weights[f"{layer}.bias"] = torch.zeros(width)
    return {key: weight.requires_grad_() for key, weight in weights.items()}
