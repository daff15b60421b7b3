"""A step's two large products, in whole numbers of one byte.

A processor with VNNI multiplies those four times as fast as floats. Elsewhere the same values are
multiplied as float32, whose sums are exact on the grids of `exact`, so the songs are the same.
"""

import torch
from torch import Tensor

_HAS_VNNI = bool(torch.cpu.get_capabilities().get("avx512_vnni"))
_MOST, _UNIT = 127, 128


def _in_bytes(values: Tensor) -> bool:
    return _HAS_VNNI and values.is_cpu


def whole(hidden: Tensor) -> Tensor:
    """A snapped state as a `Product` takes it: at most 127 128ths, and as bytes where they pay."""
    hidden = hidden.clamp(-_MOST / _UNIT, _MOST / _UNIT)
    return hidden.mul_(_UNIT).to(torch.int8) if _in_bytes(hidden) else hidden


class Product:
    def __init__(self, weights: Tensor) -> None:
        """Of (outputs, inputs). Each output's are rounded to multiples of its own power of two."""
        least = weights.abs().amax(1, keepdim=True) / _MOST
        steps = torch.ones_like(least).ldexp(least.frexp().exponent)
        multiples = (weights / steps).round().contiguous()
        self._weights = multiples.to(torch.int8) if _in_bytes(weights) else multiples * steps
        self._scales = steps[:, 0] / _UNIT

    def __call__(self, states: Tensor, bias: Tensor, first: int = 0) -> Tensor:
        """The outputs from `first` on, for states that `whole` made."""
        weights = self._weights[first:].T
        if not _in_bytes(states):
            return torch.addmm(bias, states, weights)
        sums = torch._int_mm(states, weights).float()
        return torch.addcmul(bias, sums, self._scales[first:], out=sums)
