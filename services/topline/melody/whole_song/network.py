"""The network for training: an LSTM over words, and a chooser for each of onset, pitch and length.

Its arithmetic is in `layers`, which `stepper` runs too.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from topline.melody.whole_song.cues import CHOICES, GAUGES, ONSET_CHOICE, Choice, Cues
from topline.melody.whole_song.echoes import TRAITS
from topline.melody.whole_song.layers import SHOWN_FEATURES, TILTS, TRUST_WIDTH, Chooser, read
from topline.melody.whole_song.manner import MANNER
from topline.melody.whole_song.memory import ECHOES
from topline.melody.whole_song.sheet import Records
from topline.melody.whole_song.torch_ops import torch_ops

SITUATIONS = 3  # see `Cues.situation`
State = tuple[Tensor, Tensor]


def _tag_table(choice: Choice, width: int) -> nn.Embedding:
    table = nn.Embedding(choice.tag_values, width)
    nn.init.normal_(table.weight, std=0.08)
    return table


class _ChooserWeights(nn.Module):
    def __init__(self, choice: Choice, hidden: int, width: int) -> None:
        super().__init__()
        self.tags = _tag_table(choice, width + TRUST_WIDTH)
        self.context = nn.Linear(hidden + GAUGES, width + TRUST_WIDTH, bias=False)
        self.echo_kinds = nn.Parameter(0.1 * torch.randn(ECHOES, TRUST_WIDTH))
        self.echo_traits = nn.Linear(TRAITS, TRUST_WIDTH, bias=False)
        self.trust = nn.Linear(TRUST_WIDTH, choice.suggestions)
        self.evidence = nn.Linear((choice.suggestions + SHOWN_FEATURES) * choice.options, width)
        self.deeper = nn.Linear(width, width)
        self.out = nn.Linear(width, choice.options + choice.period + choice.evidence)
        with torch.no_grad():  # start by believing the echoes
            self.out.weight.mul_(0.2)
            self.out.bias[choice.options + choice.period :][: choice.suggestions] = 1
            self.trust.bias.fill_(-1)


class Network(nn.Module):
    def __init__(
        self, manners: int, reading: int = 112, hidden: int = 160, width: int = 152
    ) -> None:
        super().__init__()
        self.sizes = {"manners": manners, "reading": reading, "hidden": hidden, "width": width}
        self.dropout = 0.0
        self.manners: Tensor  # the training songs' MANNER records, as bytes
        self.register_buffer("manners", torch.zeros(manners, MANNER.itemsize, dtype=torch.uint8))
        self.tilts: Tensor  # see `rehearsal`
        self.register_buffer("tilts", torch.zeros(SITUATIONS, TILTS[-1].stop))
        self.tags = _tag_table(ONSET_CHOICE, reading)
        self.gauges = nn.Linear(GAUGES + TRAITS, reading)
        self.lstm = nn.LSTM(reading, hidden, batch_first=True)
        self.choosers = nn.ModuleList(_ChooserWeights(c, hidden, width) for c in CHOICES)

    def set_manners(self, manners: Records) -> None:
        self.sizes["manners"] = len(manners)
        self.manners = torch.from_numpy(manners[:, None].view("uint8")).to(self.manners.device)

    def set_dropout(self, dropout: float) -> None:
        self.dropout = dropout

    def arrays(self) -> dict[str, Any]:
        """The weights and buffers in NumPy, for a `Stepper`."""
        return {name: tensor.numpy(force=True) for name, tensor in self.state_dict().items()}

    def forward(
        self,
        cues: Sequence[Cues],
        real: Tensor,
        state: State | None = None,
        tilts: Tensor | None = None,
    ) -> tuple[list[Tensor], State]:
        """Logits for each choice, with one row for each true cell of `real`, (lanes, steps)."""
        ops, weights = torch_ops(real.device), dict(self.named_parameters())
        drop = partial(F.dropout, p=self.dropout / 2, training=self.training)
        words = drop(read(ops, weights, cues[0]))
        padded = words.new_zeros(*real.shape, words.shape[1])
        padded[real] = words
        hidden, state = self.lstm(padded, state)
        hidden = F.dropout(hidden[real], self.dropout, self.training)
        assert state is not None
        return [
            Chooser(ops, weights, place)(hidden, told, tilts, drop=drop)
            for place, told in enumerate(cues)
        ], state


def as_tensors(cues: Cues, device: torch.device) -> Cues:
    return Cues(*map(torch_ops(device).from_numpy, cues))
