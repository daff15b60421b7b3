"""A step's two large products, in whole numbers of one byte.

A processor with VNNI multiplies those four times as fast as floats. Elsewhere the same numbers are
multiplied as float32, which holds their sums exactly, so the songs are the same.
"""

import torch
from torch import Tensor

_HAS_VNNI = bool(torch.cpu.get_capabilities().get("avx512_vnni"))
_MOST, _UNIT = 127, 128


def _kind(values: Tensor) -> torch.dtype:
    return torch.int8 if _HAS_VNNI and values.is_cpu else torch.float32


def whole(hidden: Tensor) -> Tensor:
    """A snapped state, in 128ths."""
    return (hidden * _UNIT).clamp_(-_MOST, _MOST).to(_kind(hidden))


class Product:
    def __init__(self, weights: Tensor) -> None:
        """Of (outputs, inputs). Each output's are rounded to multiples of its own power of two."""
        least = weights.abs().amax(1) / _MOST
        steps = torch.ones_like(least).ldexp(least.frexp().exponent)
        self._weights = (weights / steps[:, None]).round().to(_kind(weights)).contiguous()
        self._scales = steps / _UNIT

    def __call__(self, states: Tensor, bias: Tensor, first: int = 0) -> Tensor:
        """The outputs from `first` on, for states that `whole` made."""
        multiply = torch._int_mm if states.dtype == torch.int8 else torch.mm
        sums = multiply(states, self._weights[first:].T).float()
        return torch.addcmul(bias, sums, self._scales[first:], out=sums)
