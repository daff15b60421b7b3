"""The network's arithmetic on either side of its LSTM, for NumPy and torch alike."""

from collections.abc import Mapping
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from topline.melody.exact import Array, Elementwise, Snap, leave
from topline.melody.whole_song.cues import CHOICES, Choice, Cues
from topline.melody.whole_song.memory import ECHOES
from topline.melody.whole_song.ops import Ops

TRUST_WIDTH = 24
SHOWN_FEATURES = 2  # the longest runs, which the hidden layers see as well as weigh
_COMMON_OPTIONS = 5
Weights = Mapping[str, Array]  # by their names in `network`


def _slices(*widths: int) -> list[slice]:
    return [slice(*edges) for edges in pairwise(accumulate(widths, initial=0))]


def _tilts(choice: Choice) -> list[int]:
    """How many tilts a chooser has for sharpness, confidence, options, echoes and evidence."""
    return [1, 1, _COMMON_OPTIONS, ECHOES, choice.evidence]


TILTS = _slices(*(sum(_tilts(choice)) for choice in CHOICES))  # each choice's columns


def read(ops: Ops, weights: Weights, cues: Cues, snap: Snap = leave) -> Array:
    """The LSTM's input: the last word, the place, and how the same label went before."""
    gauges = ops.join([cues.gauges, cues.traits[:, 0]])
    seen = ops.linear(gauges, weights["gauges.weight"], weights["gauges.bias"])
    return snap(seen + ops.bag(cues.tags, weights["tags.weight"]))


@cache
def _tables(ops: Ops, choice: Choice) -> tuple[Array, Array]:
    """Each option's class at each phase, and what each reach adds to the options' logits."""
    options = np.arange(choice.options)
    classes = (np.arange(choice.period)[:, None] + options) % choice.period
    beyond = (options >= np.arange(choice.options + 1)[:, None]) & (options < choice.options - 1)
    return ops.from_numpy(classes), ops.from_numpy(np.float32(-1e4) * beyond)


class Chooser:
    """Scores each option by what it is, and by its features and votes under learned weights."""

    def __init__(self, ops: Ops, weights: Weights, place: int) -> None:
        prefix, self._ops, self._choice = f"choosers.{place}.", ops, CHOICES[place]
        self._weights = {
            name.removeprefix(prefix): array
            for name, array in weights.items()
            if name.startswith(prefix)
        }
        self._classes, self._closed = _tables(ops, self._choice)
        self._outputs = _slices(self._choice.options, self._choice.period, self._choice.evidence)
        self._columns, self._tilts = TILTS[place], _slices(*_tilts(self._choice))

    def __call__(
        self,
        hidden: Array,
        cues: Cues,
        tilts: Array = None,
        snap: Snap = leave,
        drop: Elementwise = leave,
    ) -> Array:
        """Logits (rows, options) from the LSTM's state (rows, hidden). Only sampling is tilted."""
        ops, choice, rows = self._ops, self._choice, len(hidden)
        context = ops.linear(ops.join([hidden, cues.gauges]), self._weights["context.weight"])
        context += ops.bag(cues.tags, self._weights["tags.weight"])
        votes = self._votes(cues, context[:, None, -TRUST_WIDTH:], snap)
        evidence = ops.join([votes, cues.features])  # (rows, evidence, options)

        shown = evidence[:, : choice.suggestions + SHOWN_FEATURES].reshape(rows, -1)
        thought = drop(snap(ops.relu(self._layer("evidence", shown) + context[:, :-TRUST_WIDTH])))
        thought = snap(ops.relu(self._layer("deeper", thought)) + thought)
        outputs = self._layer("out", thought)
        own, by_class, weights = (outputs[:, columns] for columns in self._outputs)
        logits = own + ops.gather(by_class, self._classes[cues.phase]) + self._closed[cues.reach]
        if tilts is None:
            return logits + (weights[:, None] @ evidence)[:, 0]

        tilts = tilts[:, self._columns]
        sharpness, confidence, by_option, by_echo, by_evidence = (tilts[:, c] for c in self._tilts)
        logits += (snap(weights + by_evidence)[:, None] @ evidence)[:, 0]
        logits += ops.tally(cues.suggested[:, :1], by_echo[:, None], choice.options)[:, 0]
        logits[:, choice.commonest : choice.commonest + _COMMON_OPTIONS] += by_option
        return logits + sharpness * logits + confidence * ops.softmax(logits)

    def _votes(self, cues: Cues, mood: Array, snap: Snap) -> Array:
        """(rows, suggestions, options): the trust in all the echoes that suggest each option."""
        ops, rows = self._ops, len(mood)
        traits = cues.traits.reshape(rows * ECHOES, -1)
        echoes = ops.linear(traits, self._weights["echo_traits.weight"]).reshape(rows, ECHOES, -1)
        echoes = echoes + self._weights["echo_kinds"]
        echoes += mood
        trust = self._layer("trust", snap(ops.relu(echoes)).reshape(rows * ECHOES, -1))
        trust = snap(((trust + 3).clip(0, 6) / 6) ** 2 * 2)  # a hard sigmoid, squared
        return ops.tally(cues.suggested, trust.reshape(rows, ECHOES, -1).mT, self._choice.options)

    def _layer(self, name: str, inputs: Array) -> Array:
        weights = self._weights
        return self._ops.linear(inputs, weights[f"{name}.weight"], weights[f"{name}.bias"])
