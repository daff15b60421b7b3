"""The network's operations in torch: with gradients, and on any device."""

from functools import cache, partial

import torch
from torch import Tensor
from torch.nn import functional as F

from topline.melody.whole_song.ops import Ops


def _tally(places: Tensor, amounts: Tensor, size: int) -> Tensor:
    sums = amounts.new_zeros(*places.shape[:2], size + 1)
    return sums.scatter_add_(2, places, amounts)[:, :, :size]


@cache
def torch_ops(device: torch.device | str) -> Ops:
    return Ops(
        from_numpy=partial(torch.as_tensor, device=device),
        to_numpy=partial(Tensor.numpy, force=True),
        linear=F.linear,
        join=partial(torch.cat, dim=1),
        gather=lambda values, places: values.gather(1, places),
        softmax=partial(torch.softmax, dim=1),
        relu=torch.relu_,
        sigmoid=torch.sigmoid_,
        bag=partial(F.embedding_bag, mode="sum"),
        tally=_tally,
    )
