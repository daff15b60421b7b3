"""The network: an LSTM over words, and a chooser for each of onset, pitch and length."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from topline.melody.exact import Snap, leave
from topline.melody.whole_song.cues import CHOICES, GAUGES, ONSET_CHOICE, Choice, Cues
from topline.melody.whole_song.echoes import TRAITS
from topline.melody.whole_song.memory import ECHOES

_TRUST_WIDTH = 24
_SHOWN_FEATURES = 2  # the longest runs, which the hidden layers see as well as weigh
State = tuple[Tensor, Tensor]


def _tag_table(choice: Choice, width: int) -> nn.EmbeddingBag:
    table = nn.EmbeddingBag(choice.tag_values, width, mode="sum")
    nn.init.normal_(table.weight, std=0.08)
    return table


class Chooser(nn.Module):
    """Scores each option by what it is, and by its features and votes under learned weights."""

    def __init__(self, choice: Choice, hidden: int, width: int, dropout: float) -> None:
        super().__init__()
        self.choice, self.dropout = choice, dropout
        options, evidence = choice.options, choice.suggestions + choice.features
        self.tags = _tag_table(choice, width + _TRUST_WIDTH)
        self.context = nn.Linear(hidden + GAUGES, width + _TRUST_WIDTH, bias=False)
        self.echo_kinds = nn.Parameter(0.1 * torch.randn(ECHOES, _TRUST_WIDTH))
        self.echo_traits = nn.Linear(TRAITS, _TRUST_WIDTH, bias=False)
        self.trust = nn.Linear(_TRUST_WIDTH, choice.suggestions)
        self.evidence = nn.Linear((choice.suggestions + _SHOWN_FEATURES) * options, width)
        self.deeper = nn.Linear(width, width)
        self.out = nn.Linear(width, options + choice.period + evidence)
        with torch.no_grad():  # start by believing the echoes
            self.out.weight.mul_(0.2)
            self.out.bias[options + choice.period :][: choice.suggestions] = 1
            self.trust.bias.fill_(-1)
        steps = torch.arange(options)
        self.classes: Tensor  # (period, options): each option's class at each phase
        self.closed: Tensor  # (options + 1, options): what each reach adds to the logits
        classes = (torch.arange(choice.period)[:, None] + steps) % choice.period
        beyond = (steps >= torch.arange(options + 1)[:, None]) & (steps < options - 1)
        self.register_buffer("classes", classes, persistent=False)
        self.register_buffer("closed", -1e4 * beyond, persistent=False)

    def forward(self, hidden: Tensor, cues: Cues, snap: Snap = leave) -> Tensor:
        """Logits (rows, options) from the LSTM's state (rows, hidden)."""
        options, period = self.choice.options, self.choice.period
        context = self.context(torch.cat([hidden, snap(cues.gauges)], 1)) + self.tags(cues.tags)
        context, mood = context[:, :-_TRUST_WIDTH], context[:, None, -_TRUST_WIDTH:]

        echoes = self.echo_traits(snap(cues.traits)).add_(self.echo_kinds).add_(mood)
        trust = self.trust(snap(echoes.relu_())).mT  # (rows, suggestions, ECHOES)
        trust = snap(F.hardsigmoid(trust).square() * 2)
        votes = trust.new_zeros(*trust.shape[:2], options + 1)
        votes = votes.scatter_add_(2, cues.suggested, trust)[:, :, :options]
        evidence = torch.cat([votes, snap(cues.features)], 1)

        shown = evidence.flatten(1)[:, : self.evidence.in_features]
        thought = snap(self.evidence(shown).add_(context).relu_())
        thought = F.dropout(thought, self.dropout, self.training)
        thought = snap(self.deeper(thought).relu_() + thought)
        own, by_class, weights = self.out(thought).tensor_split([options, options + period], 1)
        logits = (snap(weights)[:, None] @ evidence)[:, 0] + own
        return logits + by_class.gather(1, self.classes[cues.phase]) + self.closed[cues.reach]


class Network(nn.Module):
    def __init__(
        self, reading: int = 128, hidden: int = 192, width: int = 160, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.sizes = {"reading": reading, "hidden": hidden, "width": width}
        self.dropout = dropout
        self.tags = _tag_table(ONSET_CHOICE, reading)
        self.gauges = nn.Linear(GAUGES + TRAITS, reading)
        self.lstm = nn.LSTM(reading, hidden, batch_first=True)
        self.choosers = nn.ModuleList(Chooser(c, hidden, width, dropout / 2) for c in CHOICES)

    def set_dropout(self, dropout: float) -> None:
        self.dropout = dropout
        for chooser in self.choosers:
            chooser.dropout = dropout / 2

    def read(self, cues: Cues, snap: Snap = leave) -> Tensor:
        """The LSTM's input: the last word, the place, and how the same label went before."""
        gauges = snap(torch.cat([cues.gauges, cues.traits[:, 0]], 1))
        return snap(self.gauges(gauges).add_(self.tags(cues.tags)))

    def forward(
        self, cues: Sequence[Cues], real: Tensor, state: State | None = None
    ) -> tuple[list[Tensor], State]:
        """Logits for each choice, with one row for each true cell of `real`, (lanes, steps)."""
        read = F.dropout(self.read(cues[0]), self.dropout / 2, self.training)
        padded = read.new_zeros(*real.shape, read.shape[1])
        padded[real] = read
        hidden, state = self.lstm(padded, state)
        hidden = F.dropout(hidden[real], self.dropout, self.training)
        assert state is not None
        return [chooser(hidden, c) for chooser, c in zip(self.choosers, cues, strict=True)], state


def as_tensors(cues: Cues, device: torch.device) -> Cues:
    return Cues(*(torch.from_numpy(array).to(device) for array in cues))
