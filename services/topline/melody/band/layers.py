"""The network's arithmetic on either side of its LSTM, for NumPy and torch alike."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from topline.melody.band.cues import CHOICES, TAGS, Cues
from topline.melody.exact import Array, Elementwise, Snap, leave
from topline.melody.whole_song.layers import Weights
from topline.melody.whole_song.ops import Ops


class Layers:
    def __init__(self, ops: Ops, weights: Weights) -> None:
        self._ops, self._weights = ops, weights
        self._first_tags = self._firsts(TAGS)
        self._first_names = [self._firsts(choice.views)[:, None] for choice in CHOICES]

    def read(self, tags: Array, gauges: Array, reader: str = "reader") -> Array:
        """Tags and gauges as one vector. The first reader gives the LSTM's input."""
        table = self._weights[f"{reader}.tags.weight"]
        return self._layer(f"{reader}.gauges", gauges) + self._ops.bag(
            tags + self._first_tags, table
        )

    def logits(
        self,
        place: int,
        hidden: Array,
        gauges: Array,
        cues: Cues,
        snap: Snap = leave,
        drop: Elementwise = leave,
    ) -> Array:
        """(rows, options) for one of CHOICES, from the LSTM's state (rows, hidden).

        An option scores under each of its names, and by its evidence under learned weights.
        """
        ops, choice, name, rows = self._ops, CHOICES[place], f"choosers.{place}", len(hidden)
        seen = ops.join([hidden, cues.evidence[:, : choice.shown].reshape(rows, -1)])
        thought = ops.linear(seen, self._weights[f"{name}.context.weight"])
        thought = drop(snap(ops.relu(thought + self.read(cues.tags, gauges, f"{name}.reader"))))
        thought = snap(ops.relu(self._layer(f"{name}.deeper", thought)) + thought)
        out = self._layer(f"{name}.out", thought)
        names = (cues.views + self._first_names[place]).reshape(rows, -1)
        named = ops.gather(out, names).reshape(cues.views.shape).sum(1)
        weighed = snap(2 * out[:, None, -choice.evidence :]) @ cues.evidence
        return named + weighed[:, 0] - 1e4 * cues.closed

    def _layer(self, name: str, inputs: Array) -> Array:
        weights = self._weights
        return self._ops.linear(inputs, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def _firsts(self, sizes: Sequence[int]) -> Array:
        """Where each of several tables begins, when they are laid end to end."""
        return self._ops.from_numpy(np.array(list(accumulate(sizes[:-1], initial=0))))
