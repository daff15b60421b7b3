"""Drawing each two bars as an image, and reading the notes off it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from topline.melody.brief import Brief
from topline.melody.gan.images import lines_in
from topline.melody.gan.network import NOISE, Network
from topline.melody.sixteenths import BAR_SLOTS, Written
from topline.melody.word_lstm.conditions import Condition
from topline.melody.word_lstm.placing import octaves_for, within
from topline.music.pitch import PIANO, Range


class Sampler:
    """Each song is a batch of its own, so its rounding cannot depend on the songs beside it."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def write(
        self, briefs: Sequence[Brief], windows: Sequence[list[Condition]], pause: Callable[[], None]
    ) -> list[Written]:
        """The new words for each brief, given its windows."""
        written = []
        for brief, asked in zip(briefs, windows, strict=True):
            pause()
            written.append(self._words(brief, asked) if asked else [])
        return written

    @torch.inference_mode()
    def images(self, asked: list[Condition], seed: int, temperature: float = 1) -> NDArray[Any]:
        """The temperature is the spread of the noise."""
        two_hot = self._network.two_hot(self._network.hot_bits(asked))
        noise = np.random.default_rng(seed).normal(0, temperature, (len(asked), NOISE))
        images: torch.Tensor = self._network.generator(two_hot.new_tensor(noise), two_hot)
        return images.cpu().numpy()

    def _words(self, brief: Brief, asked: list[Condition]) -> Written:
        images = self.images(asked, brief.seed, brief.temperature)
        for image, condition in zip(images, asked, strict=True):
            image[:, condition.slots :] = 0
        window, positions, pitches, lengths = lines_in(images)
        start, shift = np.array([(c.start, c.shift) for c in asked])[window].T
        pitches = _folded(pitches + shift + octaves_for(brief), brief.range or PIANO)
        return within(brief, start + positions, pitches, np.minimum(lengths, BAR_SLOTS))


def _folded(pitches: NDArray[np.int64], allowed: Range) -> NDArray[np.int64]:
    """Moved into the range by octaves, or to its nearer end if no octave fits."""
    nearest = pitches.clip(*allowed)
    octaves = pitches + 12 * np.sign(nearest - pitches) * -(-np.abs(nearest - pitches) // 12)
    return np.where(octaves == octaves.clip(*allowed), octaves, nearest)
