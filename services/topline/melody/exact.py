"""Arithmetic whose result does not depend on the batch that a row is in.

A matrix product rounds differently as its shape changes, and one changed bit can change a drawn
note. With inputs on a grid of 2**-7 and weights on one of 2**-10, every partial sum below 128 is
exact in float32, so the order of summing no longer matters and batches may have any size.
"""

from collections.abc import Callable
from operator import methodcaller
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from torch import Tensor, nn

Array = Any  # float32 or int64, of NumPy or of torch
Elementwise = Callable[[Array], Array]  # may work in place
Snap = Elementwise  # `snap` or `leave`
_WEIGHT_GRID = 2.0**10
_ROUNDER = 1.5 * 2.0 ** (23 - 7)  # adding it pushes finer bits off a float32's end
_TENSOR_SIGMOID = methodcaller("sigmoid_")


def snap(values: Array) -> Array:
    """Round in place to the inputs' grid."""
    values += _ROUNDER
    values -= _ROUNDER
    return values


def leave(values: Array) -> Array:
    """What training and scoring use in place of `snap`."""
    return values


def snap_weights(network: "nn.Module") -> None:
    for weights in network.parameters():
        weights.detach().mul_(_WEIGHT_GRID).round_().div_(_WEIGHT_GRID)


def lstm_gates(lstm: "nn.LSTM") -> "tuple[Tensor, Tensor, Tensor]":
    on_input, on_hidden, bias = gate_columns(*(weights.detach() for weights in lstm.parameters()))
    return on_input.contiguous(), on_hidden.contiguous(), bias


def gate_columns(
    on_input: Array, on_hidden: Array, bias: Array, second_bias: Array
) -> tuple[Array, Array, Array]:
    """Input weights, hidden weights and bias for `lstm_step`, each with the gates as columns."""
    size, scale = len(bias) // 4, 0 * bias + 1
    scale[2 * size : 3 * size] = 2
    return on_input.T * scale, on_hidden.T * scale, (bias + second_bias) * scale


def lstm_step(
    gates: Array, cell: Array, sigmoid: Elementwise = _TENSOR_SIGMOID, snap: Snap = snap
) -> Array:
    """Update `cell` in place and return the new hidden state.

    tanh(x) is taken as 2 sigmoid(2x) - 1, which is three times as fast on a CPU.
    """
    admit, keep, news, show = sigmoid(gates).reshape(len(gates), 4, -1).swapaxes(0, 1)
    news += news
    news -= 1
    news *= admit
    cell *= keep
    cell += news
    hidden = sigmoid(cell + cell)
    hidden += hidden
    hidden -= 1
    hidden *= show
    return snap(hidden)
