"""The network for training: an LSTM over one track's words, and a chooser for each of onset, pitch
and length. Its arithmetic is in `layers`, which the sampler runs too.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from topline.melody.band.chart import PLAYERS
from topline.melody.band.cues import CHOICES, TAGS, Choice, Cues
from topline.melody.band.layers import Layers
from topline.melody.band.manner import GAUGES, ROLES
from topline.melody.whole_song.torch_ops import torch_ops

_DROPOUT = 0.2


class _ReaderWeights(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.tags = nn.Embedding(sum(TAGS), width)
        self.gauges = nn.Linear(GAUGES, width)
        nn.init.normal_(self.tags.weight, std=0.1)


class _ChooserWeights(nn.Module):
    def __init__(self, choice: Choice, hidden: int) -> None:
        super().__init__()
        self.reader = _ReaderWeights(hidden)
        self.context = nn.Linear(hidden + choice.shown * choice.options, hidden, bias=False)
        self.deeper = nn.Linear(hidden, hidden)
        self.out = nn.Linear(hidden, sum(choice.views) + choice.evidence)


class Network(nn.Module):
    def __init__(self, lenders: int, hidden: int = 128) -> None:
        super().__init__()
        self.sizes = {"lenders": lenders, "hidden": hidden}
        self.reader = _ReaderWeights(hidden)
        self.lstm = nn.LSTM(hidden, hidden, batch_first=True)
        self.choosers = nn.ModuleList(_ChooserWeights(choice, hidden) for choice in CHOICES)
        self.lenders: Tensor  # the manners of training songs; see `manner`
        self.register_buffer("lenders", torch.zeros(lenders, ROLES, len(PLAYERS), GAUGES))

    def arrays(self) -> dict[str, Any]:
        """The weights and manners in NumPy, for an `Arranger`."""
        return {name: tensor.numpy(force=True) for name, tensor in self.state_dict().items()}

    def forward(
        self, cues: Sequence[Cues], gauges: Tensor, real: Tensor, played: Tensor
    ) -> list[Tensor]:
        """Logits for each choice.

        Onsets have a row for each true cell of `real`, (lines, steps). Pitches and lengths have
        one for each of those that is `played`, and not a pass.
        """
        layers = Layers(torch_ops("cpu"), dict(self.named_parameters()))
        drop = partial(F.dropout, p=_DROPOUT, training=self.training)
        read = drop(layers.read(cues[0].tags, gauges))
        padded = read.new_zeros(*real.shape, read.shape[1])
        padded[real] = read
        hidden = drop(self.lstm(padded)[0][real])
        of_notes = hidden[played], gauges[played]
        return [
            layers.logits(place, *state, cues[place], drop=drop)
            for place, state in enumerate([(hidden, gauges), of_notes, of_notes])
        ]
