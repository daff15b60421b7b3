"""The game between the two networks, and how near the generator's songs come to real ones."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from msgspec.structs import replace
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from topline.melody.brief import brief_of
from topline.melody.ending import notes_of
from topline.melody.gan.images import image_of
from topline.melody.gan.network import NOISE, Network
from topline.melody.gan.sampler import Sampler
from topline.melody.training import Schedule
from topline.melody.word_lstm.conditions import commonest_pairs, conditions
from topline.melody.word_lstm.sentences import training_sentences
from topline.music.metrics import note_table
from topline.music.request import Rewrite
from topline.music.song import Song

BATCH = 32
SCHEDULE = Schedule(epochs=150, learning_rate=0.0002, momentum=0.5)  # Radford et al.'s Adam
_EXAM_SONGS = 8  # at least; a few validation songs are each rewritten several times


def new_network(songs: Sequence[Song]) -> Network:
    """An untrained network that knows these songs' chord pairs."""
    pairs = commonest_pairs(condition for song in songs for condition in conditions(song))
    network = Network(len(pairs))
    network.pairs.copy_(torch.tensor(pairs))
    return network


class GanCourse:
    def __init__(
        self, network: Network, songs: Sequence[Song], validation: Sequence[Song], batch: int
    ) -> None:
        sung = training_sentences(songs)
        self._two_hot = network.two_hot(network.hot_bits([condition for condition, _ in sung]))
        self._images = self._two_hot.new_tensor(np.stack([image_of(words) for _, words in sung]))
        self._batch, self._wanted = batch, _habits(validation)
        repeated = list(validation) * -(-_EXAM_SONGS // len(validation))
        self._briefs = [brief_of(Rewrite(seed=seed), song) for seed, song in enumerate(repeated)]
        self._windows = [conditions(song) for song in repeated]

    def exam(self, network: nn.Module) -> float:
        """The total variation distance from the validation songs' habits: 0 is alike, 1 apart."""
        assert isinstance(network, Network)
        written = Sampler(network).write(self._briefs, self._windows, lambda: None)
        songs = [
            replace(brief.song, melody=notes_of(words, brief))
            for brief, words in zip(self._briefs, written, strict=True)
        ]
        return float(1 - np.minimum(_habits(songs), self._wanted).sum(1).mean())

    def lessons(
        self, network: nn.Module, rng: np.random.Generator
    ) -> Iterator[tuple[Tensor, float]]:
        """Both move at once: each of the paper's two losses reaches only its own network."""
        assert isinstance(network, Network)
        judge = network.discriminator
        count = len(self._images)
        batches = np.array_split(rng.permutation(count), -(-count // self._batch))
        for done, rows in enumerate(batches, start=1):
            real, two_hot = self._images[rows], self._two_hot[rows]
            made = network.generator(torch.randn(len(rows), NOISE, device=real.device), two_hot)
            fooling = F.softplus(-judge.requires_grad_(False)(made, two_hot))
            judge.requires_grad_(True)
            judging = F.softplus(-judge(real, two_hot)) + F.softplus(judge(made.detach(), two_hot))
            yield (fooling + judging).mean(), done / len(batches)


def _habits(songs: Sequence[Song]) -> NDArray[np.float64]:
    """(5, 25): the shares of notes by scale degree, place in the chord, leap, onset and length."""
    counts = np.zeros((5, 25))
    for notes in map(note_table, songs):
        leaps = np.diff(notes["pitch"]).clip(-12, 12) + 12
        kinds = notes["degree"], notes["above_root"], leaps, notes["start"] % 16, notes["length"]
        counts += [np.bincount(kind.clip(0, 24), minlength=25) for kind in kinds]
    shares: NDArray[np.float64] = counts / counts.sum(1, keepdims=True).clip(1)
    return shares
