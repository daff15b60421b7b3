"""A trained network, one word at a time. On a CPU it needs no torch."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from topline.melody.exact import Array, Snap, gate_columns, leave, lstm_step, snap
from topline.melody.whole_song.cues import CHOICES, Cues
from topline.melody.whole_song.layers import Chooser, read
from topline.melody.whole_song.manner import MANNER
from topline.melody.whole_song.ops import NUMPY, Ops

_LSTM = ("weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0")


class Stepper:
    """A state is the LSTM's hidden and cell, (2, rows, hidden). It stays on the device."""

    def __init__(self, arrays: Mapping[str, Any], ops: Ops = NUMPY) -> None:
        self.manners, self._ops = arrays["manners"].view(MANNER)[:, 0], ops
        self._weights = weights = {
            name: ops.from_numpy(array.astype(np.float32, _order(name)))
            for name, array in arrays.items()
        }
        gates = gate_columns(*(weights[f"lstm.{name}"] for name in _LSTM))
        self._on_input, self._on_hidden, self._bias = gates
        self._choosers = [Chooser(ops, weights, place) for place in range(len(CHOICES))]

    def new_state(self, rows: int) -> Array:
        return self._ops.from_numpy(np.zeros((2, rows, len(self._on_hidden)), np.float32))

    def hear(self, state: Array, onsets: Cues) -> None:
        """Move each row's state on by the cues for its next onset."""
        onsets = self._on_device(onsets)
        snap(onsets.gauges), snap(onsets.traits[:, 0])
        self._advance(state, self._drive(onsets, snap), snap)

    def logits(self, choice: int, state: Array, cues: Cues, situations: Any) -> Any:
        """What the sampler draws from. The weights must be on the grid of `exact.snap_weights`."""
        tilts = self._weights["tilts"][self._ops.from_numpy(situations)]
        cues = self._on_device(cues)
        snap(cues.gauges), snap(cues.traits), snap(cues.features)
        return self._ops.to_numpy(self._choosers[choice](state[0], cues, tilts, snap))

    def song_logits(self, song: tuple[Cues, ...]) -> list[Any]:
        """For each choice, the logits at every step of one song: untilted, and on no grid."""
        cues = [self._on_device(arrays) for arrays in song]
        drives, state = self._drive(cues[0], leave), self.new_state(1)
        hidden = self.new_state(len(drives))[0]
        for step, drive in enumerate(drives):
            self._advance(state, drive, leave)
            hidden[step] = state[0, 0]
        told = zip(self._choosers, cues, strict=True)
        return [self._ops.to_numpy(chooser(hidden, arrays)) for chooser, arrays in told]

    def _on_device(self, cues: Cues) -> Cues:
        return Cues(*map(self._ops.from_numpy, cues))

    def _drive(self, onsets: Cues, snap: Snap) -> Array:
        """What a step's cues add to the LSTM's gates."""
        words = read(self._ops, self._weights, onsets, snap)
        return self._ops.linear(words, self._on_input.T, self._bias)

    def _advance(self, state: Array, drive: Array, snap: Snap) -> None:
        gates = self._ops.linear(state[0], self._on_hidden.T, drive)
        state[0] = lstm_step(gates, state[1], self._ops.sigmoid, snap)


def _order(name: str) -> Literal["C", "F"]:
    """Tables are read by row. Products are a tenth faster with their weights by column."""
    return "C" if name.endswith(("tags.weight", "tilts", "echo_kinds")) else "F"


def stepper_on(arrays: Mapping[str, Any], device: str) -> Stepper:
    if device == "cpu":
        return Stepper(arrays)
    from topline.melody.whole_song.torch_ops import torch_ops

    return Stepper(arrays, torch_ops(device))
