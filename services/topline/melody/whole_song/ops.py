"""What the network needs of an array library, beyond operators, and how NumPy gives it.

The network is written once over these. Torch trains it and runs it on a GPU. On a CPU, NumPy is as
fast for a batch, faster for one song, and takes a tenth as long to import.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from topline.melody.exact import Array, Elementwise, leave
from topline.melody.kernel import kernel


class Ops(NamedTuple):
    from_numpy: Callable[[Any], Array]
    to_numpy: Callable[[Array], Any]
    linear: Callable[..., Array]  # (rows, inputs), weights (outputs, inputs), and perhaps a bias
    join: Callable[[Sequence[Array]], Array]  # along axis 1, as are the next two
    gather: Callable[[Array, Array], Array]
    softmax: Elementwise
    relu: Elementwise
    sigmoid: Elementwise
    bag: Callable[[Array, Array], Array]  # for each row of indexes, the sum of a table's rows
    # The amounts at each of so many places along axis 2. A place past the last is dropped.
    tally: Callable[[Array, Array, int], Array]


def _linear(inputs: Array, weights: Array, bias: Array = None) -> Array:
    outputs = inputs.dot(weights.T)
    if bias is not None:
        outputs += bias
    return outputs


def _gather(values: Array, places: Array) -> Array:
    return values[np.arange(len(values))[:, None], places]


def _softmax(logits: Array) -> Array:
    weights = np.exp(logits - logits.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)


@kernel
def _zero_negatives(values: Array) -> None:
    for place in range(len(values)):
        values[place] = values[place] if values[place] > 0 else 0


def _relu(values: Array) -> Array:
    flat = values.ravel()
    _zero_negatives(flat)  # NumPy's maximum with a number takes four times as long
    return flat.reshape(values.shape)


_LOG2_E = np.float32(1.442695040888963)
_LN2_HIGH, _LN2_LOW = np.float32(0.693145751953125), np.float32(1.4286067653e-6)  # they sum to ln 2
_TERMS = 1.98527617613e-4, 1.39304355253e-3, 8.33336077631e-3, 0.041666485369, 1 / 6, 0.5
_SERIES = tuple(map(np.float32, _TERMS))  # of (exp(x) - 1 - x) / x², highest power first


@njit(cache=True, error_model="numpy", fastmath={"contract"})
def _take_sigmoids(values: Array) -> None:
    """Torch's, to the last bit: its exponential is SLEEF's. With NumPy's, now and then a state
    snaps the other way, and a seed's song would depend on the library."""
    one, limit = np.float32(1), np.float32(80)
    for row in range(len(values)):
        for column in range(values.shape[1]):
            power = min(max(-values[row, column], -limit), limit)
            twos = np.rint(power * _LOG2_E)
            rest = power - twos * _LN2_HIGH - twos * _LN2_LOW
            series = np.float32(0)
            for term in _SERIES:
                series = series * rest + term
            scale = np.int32((np.int32(twos) + 127) << 23).view(np.float32)
            values[row, column] = one / (one + (one + (rest * rest * series + rest)) * scale)


def _sigmoid(values: Array) -> Array:
    _take_sigmoids(values)
    return values


@kernel
def _add_rows(indexes: Array, table: Array, sums: Array) -> None:
    """Four at a time where it can, since storing the sums takes longest."""
    fours = indexes.shape[1] // 4 * 4
    for row in range(len(indexes)):
        for at in range(0, fours, 4):
            a, b = indexes[row, at], indexes[row, at + 1]
            c, d = indexes[row, at + 2], indexes[row, at + 3]
            for n in range(table.shape[1]):
                sums[row, n] += table[a, n] + table[b, n] + table[c, n] + table[d, n]
        for at in range(fours, indexes.shape[1]):
            a = indexes[row, at]
            for n in range(table.shape[1]):
                sums[row, n] += table[a, n]


def _bag(indexes: Array, table: Array) -> Array:
    sums = np.zeros((len(indexes), table.shape[1]), np.float32)
    _add_rows(indexes, table, sums)
    return sums


@kernel
def _add_at(places: Array, amounts: Array, sums: Array) -> None:
    for row in range(len(places)):
        for kind in range(places.shape[1]):
            for voter in range(places.shape[2]):
                if places[row, kind, voter] < sums.shape[2]:
                    sums[row, kind, places[row, kind, voter]] += amounts[row, kind, voter]


def _tally(places: Array, amounts: Array, size: int) -> Array:
    sums = np.zeros((*places.shape[:2], size), np.float32)
    _add_at(np.ascontiguousarray(places), np.ascontiguousarray(amounts), sums)
    return sums


NUMPY = Ops(
    from_numpy=leave,
    to_numpy=leave,
    linear=_linear,
    join=partial(np.concatenate, axis=1),
    gather=_gather,
    softmax=_softmax,
    relu=_relu,
    sigmoid=_sigmoid,
    bag=_bag,
    tally=_tally,
)
