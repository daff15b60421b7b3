"""Writing every window of many songs at once.

All sentences move through the bars together: at each sixteenth, those whose last word starts there
take one step. Only words that start later can follow, and they are one slice of the vocabulary,
so on average under half of the output layer is computed.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor

from topline.melody.brief import Brief
from topline.melody.chance import pick, uniform
from topline.melody.exact import lstm_gates, lstm_step, snap
from topline.melody.sixteenths import BAR_SLOTS, Written
from topline.melody.word_lstm.conditions import Condition
from topline.melody.word_lstm.network import Network
from topline.melody.word_lstm.placing import octaves_for, within
from topline.melody.word_lstm.products import Product, whole
from topline.music.pitch import PIANO

_ROWS = 192  # in one step; more would fall out of the processor's cache
_NOTHING = -1


class Sampler:
    """The network's weights must be on the grid of `exact.snap_weights`."""

    @torch.inference_mode()
    def __init__(self, network: Network) -> None:
        self._network, self._positions = network, network.bars * BAR_SLOTS
        self._on_input, on_hidden, self._bias = lstm_gates(network.lstm)
        self._gates, self._logits = Product(on_hidden.T), Product(network.out.weight)
        # The embedding is folded into the gates, which saves one of a step's three products.
        self._word_gates = torch.addmm(
            self._bias, snap(network.embedding.weight.clone()), self._on_input
        )
        self._words = network.words.cpu().numpy().astype(np.int64)
        self._pitches = self._words[:, 1].astype(np.int32)
        self._later = self._words[:, 0].searchsorted(np.arange(self._positions + 1))

    @torch.inference_mode()
    def write(
        self, briefs: Sequence[Brief], windows: Sequence[list[Condition]], pause: Callable[[], None]
    ) -> list[Written]:
        """The new words for each brief, given its windows."""
        asked = [(index, condition) for index, own in enumerate(windows) for condition in own]
        if not asked:
            return [[] for _ in briefs]
        octaves = [octaves_for(brief) for brief in briefs]
        table = [(index, c.start, c.shift + octaves[index], c.slots) for index, c in asked]
        owner, start, shift, slots = np.array(table).T
        seed, low, high = np.array([(b.seed, *(b.range or PIANO)) for b in briefs])[owner].T
        limits = np.stack([seed, start, self._later[slots], low - shift, high - shift], 1)
        temperatures = np.array([brief.temperature for brief in briefs], np.float32)[owner]
        chosen = self._sentences([condition for _, condition in asked], limits, temperatures, pause)

        rows, positions = np.nonzero(chosen != _NOTHING)
        _, pitches, lengths = self._words[chosen[rows, positions]].T
        columns = start[rows] + positions, pitches + shift[rows], lengths
        edges = owner[rows].searchsorted(np.arange(len(briefs) + 1))
        return [
            within(brief, *(column[first:last] for column in columns))
            for brief, first, last in zip(briefs, edges, edges[1:], strict=False)
        ]

    def _sentences(
        self, asked: list[Condition], limits: Any, temperatures: Any, pause: Callable[[], None]
    ) -> Any:
        """(sentences, positions): the word that starts at each position."""
        network, chosen = self._network, np.full((len(asked), self._positions), _NOTHING)
        # The state in which a sentence begins depends on its condition alone.
        distinct, which = network.hot_bits(asked).unique(dim=0, return_inverse=True)
        cells = self._bias.new_zeros(len(distinct), network.lstm.hidden_size)
        encoded = snap(network.encode(distinct))
        hiddens = whole(lstm_step(torch.addmm(self._bias, encoded, self._on_input), cells))
        hiddens = whole(lstm_step(self._gates(hiddens, self._word_gates[network.end]), cells))
        openings = self._logits(hiddens, network.out.bias)
        hiddens, cells = hiddens[which], cells[which]

        def draw(rows: Any, logits: Tensor, first: int) -> None:
            if (temperatures[rows] != 1).any():
                logits /= torch.from_numpy(temperatures[rows, None]).to(logits.device)
            chances = logits.softmax(1).cpu().numpy()
            _draw(chances, first, rows, limits, self._pitches, self._words, chosen)

        for rows in _in_pieces(np.arange(len(asked))):
            draw(rows, openings[which[rows]], 0)
        for position in range(self._positions - 1):
            pause()
            first = self._later[position + 1]
            bias = network.out.bias[first:]
            for rows in _in_pieces(np.flatnonzero(chosen[:, position] != _NOTHING)):
                here, words = (
                    torch.from_numpy(a).to(bias.device) for a in (rows, chosen[rows, position])
                )
                heard = self._word_gates.index_select(0, words)
                cell = cells.index_select(0, here)
                hidden = whole(lstm_step(self._gates(hiddens.index_select(0, here), heard), cell))
                hiddens.index_copy_(0, here, hidden)
                cells.index_copy_(0, here, cell)
                draw(rows, self._logits(hidden, bias, first), first)
        return chosen


def _in_pieces(rows: Any) -> list[Any]:
    return np.array_split(rows, -(-len(rows) // _ROWS)) if len(rows) else []


@njit(cache=True)
def _draw(
    chances: Any, first: int, rows: Any, limits: Any, pitches: Any, words: Any, chosen: Any
) -> None:
    """`chances` covers the words from `first` on, and then the end of the sentence."""
    for place, row in enumerate(rows):
        weights = chances[place]
        seed, start, beyond, low, high = limits[row]
        options, low, high = pitches[first:], np.int32(low), np.int32(high)
        for option in range(len(options)):
            weights[option] *= np.float32((options[option] >= low) & (options[option] <= high))
        weights[max(beyond - first, 0) : -1] = 0
        word = first + pick(weights, uniform(seed, start, first))
        if first <= word < len(words):
            chosen[row, words[word, 0]] = word
