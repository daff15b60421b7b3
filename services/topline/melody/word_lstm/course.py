"""How the paper's network is taught: cross-entropy, plus the range cost of its Algorithm 1."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from topline.melody.scoring import score, total
from topline.melody.word_lstm.network import Network, padded
from topline.melody.word_lstm.scoring import section_nats
from topline.melody.word_lstm.sentences import every_word, sentences
from topline.music.pitch import Range
from topline.music.song import Song


def semitones_outside(network: Network, allowed: Range) -> Tensor:
    """Algorithm 1's W: how far each word's pitch lies outside the range. The end costs nothing."""
    pitches = network.words[:, 1].float()
    return F.pad((pitches - pitches.clamp(*allowed)).abs(), (0, 1))


def range_cost(log_chances: Tensor, outside: Tensor) -> Tensor:
    """C = Σ W P, summed over rows. Its gradient at the logits is the paper's P (W - C)."""
    return (log_chances.exp() @ outside).sum()


def new_network(songs: Sequence[Song]) -> Network:
    """An untrained network that knows these songs' words and chord pairs."""
    sung = [pair for song in songs for pair in sentences(song, every_word(song))]
    words = sorted({word for _, sentence in sung for word in sentence})
    pairs = [pair for pair, _ in Counter(condition.pair for condition, _ in sung).most_common()]
    network = Network(len(words), len(pairs))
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
    ) -> None:
        sung = [pair for song in songs for pair in sentences(song, every_word(song))]
        self._conditions = network.hot_bits([condition for condition, _ in sung])
        self._sentences = [[network.nearest_word(word) for word in words] for _, words in sung]
        self._validation, self._batch = validation, batch
        self._outside, self._range_weight = semitones_outside(network, allowed), range_weight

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
            log_chances = network(self._conditions[rows], inputs, real).log_softmax(1)
            loss = F.nll_loss(log_chances, following, reduction="sum")
            loss = loss + self._range_weight * range_cost(log_chances, self._outside)
            yield loss / (self._batch * (lengths.mean() + 1)), done / len(firsts)
