"""Writing one track in many passages at once, a word at a time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from topline.melody.band.chart import LENGTH, Chart, voices_at
from topline.melody.band.cues import (
    CHOICES,
    GAP,
    HOLD,
    NOTE,
    ONSET,
    PASS,
    SLOT,
    TRACK,
    Cues,
    empty_cues,
    new_cursors,
    take,
)
from topline.melody.band.layers import Layers
from topline.melody.band.manner import REGISTER
from topline.melody.band.telling import tell
from topline.melody.chance import uniform
from topline.melody.exact import gate_columns, lstm_step, snap
from topline.melody.kernel import kernel
from topline.melody.whole_song.layers import Weights
from topline.melody.whole_song.ops import NUMPY

Temperatures = tuple[float, float, float]  # of onsets, pitches and lengths
_LSTM = ("weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0")


class Sampler:
    """The weights must be on the grid of `exact.snap_weights`."""

    def __init__(self, weights: Weights, temperatures: Temperatures) -> None:
        on_input, on_hidden, self._bias = gate_columns(*(weights[f"lstm.{n}"] for n in _LSTM))
        self._gates, self._hidden = np.vstack([on_input, on_hidden]).T, len(on_hidden)
        self._layers, self._temperatures = Layers(NUMPY, weights), temperatures

    def write(
        self, chart: Chart, track: int, manners: Any, seeds: Any, pause: Callable[[], None]
    ) -> None:
        """Fill in `track`. Each row of the chart has its manner and its seed."""
        rows, gauges = np.arange(len(seeds)), snap(manners.copy())
        cursors = new_cursors(track, manners[:, REGISTER])
        hidden, cell = np.zeros((2, len(rows), self._hidden), np.float32)
        spare = [empty_cues(choice, len(rows)) for choice in CHOICES]

        def told(choice: int) -> Cues:
            cues = spare[choice].first(len(rows))
            _tell_all(choice, chart, rows, cursors, cues)
            return cues

        def draw(choice: int, cues: Cues) -> None:
            logits = self._layers.logits(choice, hidden, gauges, cues, snap)
            _draw(choice, logits, self._temperatures[choice], seeds, chart, rows, cursors)

        while len(rows):
            pause()
            cues = told(ONSET)
            read = NUMPY.join([snap(self._layers.read(cues.tags, gauges)), hidden])
            hidden = lstm_step(NUMPY.linear(read, self._gates, self._bias), cell, NUMPY.sigmoid)
            draw(ONSET, cues)
            going = cursors[rows, SLOT] < chart.facts[rows, LENGTH]
            if not going.all():
                rows, hidden, cell, gauges = rows[going], hidden[going], cell[going], gauges[going]
            if len(rows):
                draw(NOTE, told(NOTE))
                draw(HOLD, told(HOLD))


@kernel
def _tell_all(choice: int, chart: Chart, rows: Any, cursors: Any, cues: Cues) -> None:
    for at, row in enumerate(rows):
        if choice == ONSET or cursors[row, GAP] != PASS:
            tell(choice, chart, row, cursors[row], cues, at)


@kernel
def _draw(
    choice: int, logits: Any, temperature: float, seeds: Any, chart: Chart, rows: Any, cursors: Any
) -> None:
    """Gumbel's trick, with noise that belongs to a place in the passage and to an option.

    Passages with one seed are then played alike wherever their melody and chords allow.
    """
    for at, row in enumerate(rows):
        cursor = cursors[row]
        if choice != ONSET and cursor[GAP] == PASS:
            continue
        voices = voices_at(chart, row, cursor[TRACK], cursor[SLOT])
        place = ((cursor[SLOT] + 1) << 8) + (voices << 4) + (cursor[TRACK] << 2) + choice
        best, chosen = -math.inf, 0
        for option, logit in enumerate(logits[at]):
            score = logit - temperature * math.log(-math.log(uniform(seeds[row], place, option)))
            if score > best:
                best, chosen = score, option
        take(choice, chosen, chart, row, cursor)
