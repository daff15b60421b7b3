"""How the paper's network is taught: in batches of sentences, at the costs in `costs`."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from topline.melody.scoring import score, total
from topline.melody.word_lstm.conditions import commonest_pairs
from topline.melody.word_lstm.costs import copy_cost, semitones_outside, word_costs
from topline.melody.word_lstm.network import Network, padded
from topline.melody.word_lstm.scoring import section_nats
from topline.melody.word_lstm.sentences import training_sentences
from topline.music.pitch import Range
from topline.music.song import Song

# Elsewhere it is emulated, and slower than float32.
_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def new_network(songs: Sequence[Song], bars: int = 2) -> Network:
    """An untrained network that knows these songs' words and chord pairs."""
    sung = training_sentences(songs, bars)
    words = sorted({word for _, sentence in sung for word in sentence})
    pairs = commonest_pairs(condition for condition, _ in sung)
    network = Network(len(words), len(pairs), bars=bars)
    network.words.copy_(torch.tensor(words))
    network.pairs.copy_(torch.tensor(pairs))
    return network


class WordCourse:
    def __init__(
        self,
        network: Network,
        songs: Sequence[Song],
        validation: Sequence[Song],
        batch: int,
        allowed: Range,
        range_weight: float,
        copy_weight: float = 0,
    ) -> None:
        sung = training_sentences(songs, network.bars)
        self._bits = network.hot_bits([condition for condition, _ in sung])
        self._sentences = [[network.nearest_word(word) for word in words] for _, words in sung]
        self._validation, self._batch = validation, batch
        self._outside = semitones_outside(network.words[:, 1], allowed)
        self._range_weight, self._copy_weight = range_weight, copy_weight

    def exam(self, network: nn.Module) -> float:
        assert isinstance(network, Network)
        return total(score(partial(section_nats, network), s) for s in self._validation).per_note

    def lessons(
        self, network: nn.Module, rng: np.random.Generator
    ) -> Iterator[tuple[Tensor, float]]:
        assert isinstance(network, Network)
        # Sentences of about one length share a batch, so that little of it is padding.
        lengths = np.array([len(sentence) for sentence in self._sentences])
        order = np.argsort(lengths + rng.random(len(lengths)))
        firsts = rng.permutation(np.arange(0, len(order), self._batch))
        for done, first in enumerate(firsts, start=1):
            rows = order[first : first + self._batch].tolist()
            chosen = [self._sentences[row] for row in rows]
            inputs, real, following = padded(chosen, network.end, network.words.device)
            with torch.autocast("cpu", torch.bfloat16, enabled=_HAS_BFLOAT16):
                logits = network(self._bits[rows], inputs, real).float()
            nats, range_costs = word_costs(logits, following, self._outside)
            loss = nats.sum() + self._range_weight * range_costs.sum()
            if self._copy_weight:
                loss = loss + self._copy_weight * copy_cost(nats, real)
            yield loss / (self._batch * (lengths.mean() + 1)), done / len(firsts)
