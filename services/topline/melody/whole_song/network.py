"""The network: an LSTM over words, and a chooser for each of onset, pitch and length."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from topline.melody.exact import Snap, leave
from topline.melody.whole_song.cues import CHOICES, GAUGES, ONSET_CHOICE, Choice, Cues
from topline.melody.whole_song.echoes import TRAITS
from topline.melody.whole_song.manner import MANNER
from topline.melody.whole_song.memory import ECHOES
from topline.melody.whole_song.sheet import Records

_TRUST_WIDTH = 24
_SHOWN_FEATURES = 2  # the longest runs, which the hidden layers see as well as weigh
SITUATIONS = 3  # see `Cues.situation`
_COMMON_OPTIONS = 5
State = tuple[Tensor, Tensor]


def _tilts(choice: Choice) -> list[int]:
    """How many tilts a chooser has for sharpness, confidence, options, echoes and evidence."""
    return [1, 1, _COMMON_OPTIONS, ECHOES, choice.suggestions + choice.features]


TILTS = [sum(_tilts(choice)) for choice in CHOICES]


def _tag_table(choice: Choice, width: int) -> nn.EmbeddingBag:
    table = nn.EmbeddingBag(choice.tag_values, width, mode="sum")
    nn.init.normal_(table.weight, std=0.08)
    return table


class Chooser(nn.Module):
    """Scores each option by what it is, and by its features and votes under learned weights."""

    def __init__(self, choice: Choice, hidden: int, width: int) -> None:
        super().__init__()
        self.choice, self.dropout = choice, 0.0
        options, evidence = choice.options, choice.suggestions + choice.features
        self.tags = _tag_table(choice, width + _TRUST_WIDTH)
        self.context = nn.Linear(hidden + GAUGES, width + _TRUST_WIDTH, bias=False)
        self.echo_kinds = nn.Parameter(0.1 * torch.randn(ECHOES, _TRUST_WIDTH))
        self.echo_traits = nn.Linear(TRAITS, _TRUST_WIDTH, bias=False)
        self.trust = nn.Linear(_TRUST_WIDTH, choice.suggestions)
        self.evidence = nn.Linear((choice.suggestions + _SHOWN_FEATURES) * options, width)
        self.deeper = nn.Linear(width, width)
        self.outputs = [options, choice.period, evidence]
        self.out = nn.Linear(width, sum(self.outputs))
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

    def forward(
        self, hidden: Tensor, cues: Cues, snap: Snap = leave, tilts: Tensor | None = None
    ) -> Tensor:
        """Logits (rows, options) from the LSTM's state (rows, hidden). Only sampling is tilted."""
        options = self.choice.options
        context = self.context(torch.cat([hidden, cues.gauges], 1)) + self.tags(cues.tags)
        context, mood = context[:, :-_TRUST_WIDTH], context[:, None, -_TRUST_WIDTH:]

        echoes = self.echo_traits(cues.traits).add_(self.echo_kinds).add_(mood)
        trust = self.trust(snap(echoes.relu_())).mT  # (rows, suggestions, ECHOES)
        trust = snap(F.hardsigmoid(trust).square() * 2)
        votes = trust.new_zeros(trust.shape[0], self.choice.suggestions, options + 1)
        votes = votes.scatter_add_(2, cues.suggested, trust)[:, :, :options]
        evidence = torch.cat([votes, cues.features], 1)

        shown = evidence.flatten(1)[:, : self.evidence.in_features]
        thought = snap(self.evidence(shown).add_(context).relu_())
        if self.training:
            thought = F.dropout(thought, self.dropout)
        thought = snap(self.deeper(thought).relu_() + thought)
        own, by_class, weights = self.out(thought).split(self.outputs, 1)
        logits: Tensor = own + by_class.gather(1, self.classes.index_select(0, cues.phase))
        logits = logits + self.closed.index_select(0, cues.reach)
        if tilts is None:
            return logits + (snap(weights)[:, None] @ evidence)[:, 0]
        sharpness, confidence, by_option, by_echo, by_evidence = tilts.split(_tilts(self.choice), 1)
        # A last column takes the tilts of echoes that suggest nothing.
        margins = self.choice.commonest, options + 1 - self.choice.commonest - _COMMON_OPTIONS
        favour = F.pad(by_option, margins).scatter_add(1, cues.suggested[:, 0], by_echo)[:, :-1]
        logits = logits + (snap(weights + by_evidence)[:, None] @ evidence)[:, 0] + favour
        tilted: Tensor = logits + sharpness * logits + confidence * logits.softmax(1)
        return tilted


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
        self.register_buffer("tilts", torch.zeros(SITUATIONS, sum(TILTS)))
        self.tags = _tag_table(ONSET_CHOICE, reading)
        self.gauges = nn.Linear(GAUGES + TRAITS, reading)
        self.lstm = nn.LSTM(reading, hidden, batch_first=True)
        self.choosers = nn.ModuleList(Chooser(c, hidden, width) for c in CHOICES)

    def set_manners(self, manners: Records) -> None:
        self.sizes["manners"] = len(manners)
        self.manners = torch.from_numpy(manners[:, None].view("uint8")).to(self.manners.device)

    def set_dropout(self, dropout: float) -> None:
        self.dropout = dropout
        for chooser in self.modules():
            if isinstance(chooser, Chooser):
                chooser.dropout = dropout / 2

    def read(self, cues: Cues, snap: Snap = leave) -> Tensor:
        """The LSTM's input: the last word, the place, and how the same label went before."""
        gauges = torch.cat([cues.gauges, cues.traits[:, 0]], 1)
        return snap(self.gauges(gauges).add_(self.tags(cues.tags)))

    def forward(
        self,
        cues: Sequence[Cues],
        real: Tensor,
        state: State | None = None,
        tilts: Tensor | None = None,
    ) -> tuple[list[Tensor], State]:
        """Logits for each choice, with one row for each true cell of `real`, (lanes, steps)."""
        read = F.dropout(self.read(cues[0]), self.dropout / 2, self.training)
        padded = read.new_zeros(*real.shape, read.shape[1])
        padded[real] = read
        hidden, state = self.lstm(padded, state)
        hidden = F.dropout(hidden[real], self.dropout, self.training)
        assert state is not None
        own = [None] * len(cues) if tilts is None else tilts.split(TILTS, 1)
        told = zip(self.choosers, cues, own, strict=True)
        return [chooser(hidden, c, leave, tilt) for chooser, c, tilt in told], state


def as_tensors(cues: Cues, device: torch.device) -> Cues:
    return Cues(*(torch.from_numpy(array).to(device) for array in cues))
