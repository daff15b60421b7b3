"""The paper's network. Its vocabulary is stored with its weights."""

from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from topline.melody.sixteenths import Word
from topline.melody.word_lstm.conditions import Conditioned

_SHARING = 48  # sentences in a batch; with fewer, sharing a dropout mask saves little


class Network(Conditioned):
    """The condition is the LSTM's first input, as an image is in captioning.

    Words are in order of position. The index after the last both starts and ends a sentence.
    """

    def __init__(self, words: int, pairs: int, hidden: int = 256, bars: int = 2) -> None:
        super().__init__(pairs, bars)
        self.sizes = {"words": words, "pairs": pairs, "hidden": hidden, "bars": bars}
        self.end = words
        self.condition = nn.Linear(self.condition_size, hidden)
        self.embedding = nn.Embedding(words + 1, hidden)
        self.lstm = nn.LSTM(hidden, hidden, batch_first=True)
        self.out = nn.Linear(hidden, words + 1)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.words: Tensor  # (words, 3): position, pitch, length
        self.register_buffer("words", torch.zeros(words, 3, dtype=torch.int16))

    def forward(self, bits: Tensor, inputs: Tensor, real: Tensor) -> Tensor:
        """Logits for the word after each true cell of `real`, (sentences, steps).

        `bits` is (sentences, 2), as `hot_bits` gives them.
        """
        steps = torch.cat([self.encode(bits)[:, None], self.embedding(inputs)], 1)
        hidden, _ = self.lstm(self._half_dropped(steps))
        hidden = hidden[:, 1:][real]
        if self.training and len(inputs) >= _SHARING:
            # A word's cost depends on its own mask alone, so one mask for all leaves the expected
            # loss as it is, and the dropped half of the largest product need not be computed.
            kept = (torch.rand(hidden.shape[1], device=hidden.device) < 0.5).nonzero()[:, 0]
            weights = self.out.weight.index_select(1, kept)
            return F.linear(2 * hidden.index_select(1, kept), weights, self.out.bias)
        logits: Tensor = self.out(self._half_dropped(hidden))
        return logits

    def encode(self, bits: Tensor) -> Tensor:
        encoded: Tensor = self.condition(self.two_hot(bits))
        return encoded

    def _half_dropped(self, values: Tensor) -> Tensor:
        """Dropout of 0.5. One random number serves eight values, where torch would draw eight."""
        if not self.training:
            return values
        draws = torch.empty(values.numel() // 8, dtype=torch.long, device=values.device).random_()
        return values * (draws.view(torch.uint8) & 2).float().view(values.shape)

    @cached_property
    def word_indexes(self) -> dict[Word, int]:
        return {Word(*word): index for index, word in enumerate(self.words.tolist())}

    def nearest_word(self, word: Word) -> int:
        if word in self.word_indexes:
            return self.word_indexes[word]
        apart = (self.words.long() - self.words.new_tensor(word)).abs()
        return int((4 * apart[:, 0] + 2 * apart[:, 1] + apart[:, 2]).argmin())


def padded(
    sentences: Sequence[Sequence[int]], end: int, device: torch.device
) -> tuple[Tensor, ...]:
    """Inputs (sentences, steps), which are real, and the word that follows each real one."""
    steps = max(map(len, sentences)) + 1
    rows = [[end, *sentence, *[end] * (steps - len(sentence))] for sentence in sentences]
    words = torch.tensor(rows, device=device)
    lengths = torch.tensor([len(sentence) for sentence in sentences], device=device)
    real = torch.arange(steps, device=device) <= lengths[:, None]
    return words[:, :-1], real, words[:, 1:][real]
