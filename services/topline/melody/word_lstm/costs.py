"""What a training word costs: its nats, Algorithm 1's range cost, and the cost of copying."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from topline.music.guard import SHORTEST_RUN
from topline.music.pitch import Range

_LEAST = 1e-30  # keeps a logarithm finite


def semitones_outside(pitches: Tensor, allowed: Range) -> Tensor:
    """Algorithm 1's W: how far each word's pitch lies outside the range. The end costs nothing."""
    return F.pad((pitches - pitches.clamp(*allowed)).abs().float(), (0, 1))


class _WordCosts(torch.autograd.Function):
    """Autograd would make seven arrays of the logits' size, which is a fifth of training's time."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, following: Tensor, outside: Tensor) -> tuple[Tensor, ...]:
        chances = logits.softmax(1)
        range_costs = chances @ outside
        ctx.save_for_backward(chances, following, outside, range_costs)
        return -chances.gather(1, following[:, None])[:, 0].clamp(_LEAST).log(), range_costs

    @staticmethod
    def backward(ctx: Any, *weights: Tensor) -> tuple[Tensor, None, None]:
        """P - 1 at the true word for the nats, and Algorithm 1's P (W - C) for the range cost."""
        chances, following, outside, range_costs = ctx.saved_tensors
        of_nats, of_range = (weight[:, None] for weight in weights)
        slopes = torch.addcmul(of_nats - of_range * range_costs[:, None], of_range, outside)
        return slopes.mul_(chances).scatter_add_(1, following[:, None], -of_nats), None, None


def word_costs(logits: Tensor, following: Tensor, outside: Tensor) -> tuple[Tensor, Tensor]:
    """For each row, the nats of the word that follows, and the range cost C = Σ W P."""
    nats, range_costs = _WordCosts.apply(logits, following, outside)  # type: ignore[no-untyped-call]
    return nats, range_costs


def copy_cost(nats: Tensor, real: Tensor) -> Tensor:
    """Section 4.4's proposal: a penalty for matching n notes in a row of a training melody.

    It is Σ -log(1 - q), where q is the model's chance of writing a training sentence's next
    SHORTEST_RUN notes. That is next to nothing until the model knows the sentence by heart.
    `nats` has one entry for each true cell of `real`, (sentences, steps).
    """
    if real.shape[1] <= SHORTEST_RUN:
        return nats.new_zeros(())
    table = nats.new_zeros(real.shape).masked_scatter(real, nats)
    # A sentence's last cell is its end and no note, so a run needs a real cell after it.
    runs = table[:, :-1].unfold(1, SHORTEST_RUN, 1).sum(2)[real[:, SHORTEST_RUN:]]
    return -(-torch.expm1(-runs)).clamp(_LEAST).log().sum()
