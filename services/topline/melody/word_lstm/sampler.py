"""Writing every two bars of many songs at once.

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
from topline.melody.word_lstm.network import Network
from topline.melody.word_lstm.sentences import Condition, conditions, octaves_to
from topline.music.pitch import PIANO

_POSITIONS = 2 * BAR_SLOTS
_ROWS = 192  # in one step; more would fall out of the processor's cache
_NOTHING = -1


class Sampler:
    """The network's weights must be on the grid of `exact.snap_weights`."""

    @torch.inference_mode()
    def __init__(self, network: Network) -> None:
        self._network = network
        self._on_input, self._on_hidden, self._bias = lstm_gates(network.lstm)
        # The embedding is folded into the gates, which saves one of a step's three products.
        self._word_gates = torch.addmm(
            self._bias, snap(network.embedding.weight.clone()), self._on_input
        )
        self._words = network.words.cpu().numpy().astype(np.int64)
        self._pitches = self._words[:, 1].astype(np.int32)
        self._later = self._words[:, 0].searchsorted(np.arange(_POSITIONS + 1))

    @torch.inference_mode()
    def write(
        self, briefs: Sequence[Brief], pause: Callable[[], None] = lambda: None
    ) -> list[Written]:
        """The new words for each brief. `pause` is called between steps, and may write too."""
        asked = [
            (index, condition)
            for index, brief in enumerate(briefs)
            for condition in conditions(brief.song)
        ]
        if not asked:
            return [[] for _ in briefs]
        octaves = [_octaves(brief) for brief in briefs]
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
            _within(brief, *(column[first:last] for column in columns))
            for brief, first, last in zip(briefs, edges, edges[1:], strict=False)
        ]

    def _sentences(
        self, asked: list[Condition], limits: Any, temperatures: Any, pause: Callable[[], None]
    ) -> Any:
        """(sentences, positions): the word that starts at each position."""
        network, chosen = self._network, np.full((len(asked), _POSITIONS), _NOTHING)
        # The state in which a sentence begins depends on its condition alone.
        distinct, which = network.hot_bits(asked).unique(dim=0, return_inverse=True)
        cells = self._bias.new_zeros(len(distinct), network.lstm.hidden_size)
        encoded = snap(network.encode(distinct))
        hiddens = lstm_step(torch.addmm(self._bias, encoded, self._on_input), cells)
        hiddens = lstm_step(
            torch.addmm(self._word_gates[network.end], hiddens, self._on_hidden), cells
        )
        openings, hiddens, cells = network.out(hiddens), hiddens[which], cells[which]

        def draw(rows: Any, logits: Tensor, first: int) -> None:
            if (temperatures[rows] != 1).any():
                logits /= torch.from_numpy(temperatures[rows, None]).to(logits.device)
            chances = logits.softmax(1).cpu().numpy()
            _draw(chances, first, rows, limits, self._pitches, self._words, chosen)

        for rows in _in_pieces(np.arange(len(asked))):
            draw(rows, openings[which[rows]], 0)
        for position in range(_POSITIONS - 1):
            pause()
            first = self._later[position + 1]
            weights, bias = network.out.weight[first:].T, network.out.bias[first:]
            for rows in _in_pieces(np.flatnonzero(chosen[:, position] != _NOTHING)):
                here, words = (
                    torch.from_numpy(a).to(bias.device) for a in (rows, chosen[rows, position])
                )
                gates = self._word_gates.index_select(0, words)
                cell = cells.index_select(0, here)
                hidden = lstm_step(
                    gates.addmm_(hiddens.index_select(0, here), self._on_hidden), cell
                )
                hiddens.index_copy_(0, here, hidden)
                cells.index_copy_(0, here, cell)
                draw(rows, torch.addmm(bias, hidden, weights), first)
        return chosen


def _in_pieces(rows: Any) -> list[Any]:
    return np.array_split(rows, -(-len(rows) // _ROWS)) if len(rows) else []


def _octaves(brief: Brief) -> int:
    """Sing in the octave of the range, or else of the notes that stay."""
    shift = brief.song.key_of(brief.song.sections[0]).shift
    pitches = brief.range or [note.pitch for note in brief.song.melody]
    return octaves_to(sum(pitches) / len(pitches) - shift) if pitches else 0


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


def _within(brief: Brief, starts: Any, pitches: Any, lengths: Any) -> Written:
    """The words that start in free slots, cut where those end or the next word starts."""
    if not brief.free:
        return []
    firsts, lasts = np.array(brief.free).T
    span = firsts.searchsorted(starts, side="right") - 1
    free = (span >= 0) & (starts < lasts[span])
    starts, ends = starts[free], np.minimum(starts + lengths, lasts[span])[free]
    ends[:-1] = np.minimum(ends[:-1], starts[1:])
    return list(zip(starts.tolist(), pitches[free].tolist(), (ends - starts).tolist(), strict=True))
