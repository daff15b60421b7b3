"""Arithmetic whose result does not depend on the batch that a row is in.

A matrix product rounds differently as its shape changes, and one changed bit can change a drawn
note. With inputs on a grid of 2**-7 and weights on one of 2**-10, every partial sum below 128 is
exact in float32, so the order of summing no longer matters and batches may have any size.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

Snap = Callable[[Tensor], Tensor]
_WEIGHT_GRID = 2.0**10
_ROUNDER = torch.tensor(1.5 * 2.0 ** (23 - 7))  # adding it pushes finer bits off a float32's end
_ONE = torch.tensor(1.0)


def snap(values: Tensor) -> Tensor:
    """Round in place to the inputs' grid."""
    return values.add_(_ROUNDER).sub_(_ROUNDER)


def leave(values: Tensor) -> Tensor:
    """What training uses in place of `snap`."""
    return values


@torch.no_grad()
def snap_weights(network: nn.Module) -> None:
    for weights in network.parameters():
        weights.mul_(_WEIGHT_GRID).round_().div_(_WEIGHT_GRID)


def lstm_gates(lstm: nn.LSTM) -> tuple[Tensor, Tensor, Tensor]:
    """Input weights, hidden weights and bias for `lstm_step`, each with the gates as columns."""
    on_input, on_hidden, bias, second_bias = (weights.detach() for weights in lstm.parameters())
    scale = torch.ones_like(bias)
    scale.chunk(4)[2].fill_(2)
    return (
        (on_input.T * scale).contiguous(),
        (on_hidden.T * scale).contiguous(),
        (bias + second_bias) * scale,
    )


def lstm_step(gates: Tensor, cell: Tensor) -> Tensor:
    """Update `cell` in place and return the new hidden state.

    tanh(x) is taken as 2 sigmoid(2x) - 1, which is three times as fast on a CPU.
    """
    admit, keep, news, show = gates.sigmoid_().chunk(4, dim=1)
    cell.mul_(keep).add_(news.add_(news).sub_(_ONE).mul_(admit))
    hidden = (cell + cell).sigmoid_()
    return snap(hidden.add_(hidden).sub_(_ONE).mul_(show))
