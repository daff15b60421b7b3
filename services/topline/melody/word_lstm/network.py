"""The paper's network. Its vocabulary and chord pairs are stored with its weights."""

from collections.abc import Sequence
from functools import cached_property

import torch
from torch import Tensor, nn

from topline.melody.sixteenths import Word
from topline.melody.word_lstm.sentences import Condition, Pair, conditions, triad_chord
from topline.music.chord import chord_symbol
from topline.music.key import Key
from topline.music.song import SUNG_PARTS, Song


class Network(nn.Module):
    """The condition is the LSTM's first input, as an image is in captioning.

    Words are in order of position. The index after the last both starts and ends a sentence.
    """

    def __init__(self, words: int, pairs: int, hidden: int = 256, dropout: float = 0.5) -> None:
        super().__init__()
        self.sizes = {"words": words, "pairs": pairs, "hidden": hidden}
        self.end = words
        self.condition = nn.Linear(pairs + len(SUNG_PARTS), hidden)
        self.embedding = nn.Embedding(words + 1, hidden)
        self.lstm = nn.LSTM(hidden, hidden, batch_first=True)
        self.out = nn.Linear(hidden, words + 1)
        self.dropout = nn.Dropout(dropout)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.words: Tensor  # (words, 3): position, pitch, length
        self.pairs: Tensor  # (pairs, 2), commonest first
        self.register_buffer("words", torch.zeros(words, 3, dtype=torch.int16))
        self.register_buffer("pairs", torch.zeros(pairs, 2, dtype=torch.int16))

    def forward(self, conditions: Tensor, inputs: Tensor, real: Tensor) -> Tensor:
        """Logits for the word after each true cell of `real`, (sentences, steps).

        `conditions` is (sentences, 2), as `hot_bits` gives them.
        """
        steps = torch.cat([self.encode(conditions)[:, None], self.embedding(inputs)], 1)
        hidden, _ = self.lstm(self.dropout(steps))
        logits: Tensor = self.out(self.dropout(hidden[:, 1:][real]))
        return logits

    def encode(self, conditions: Tensor) -> Tensor:
        two_hot = self.out.bias.new_zeros(len(conditions), self.condition.in_features)
        encoded: Tensor = self.condition(two_hot.scatter_(1, conditions, 1))
        return encoded

    def hot_bits(self, conditions: Sequence[Condition]) -> Tensor:
        bits = [(self.pair_index(c.pair), self.sizes["pairs"] + c.part) for c in conditions]
        return torch.tensor(bits, dtype=torch.long, device=self.words.device).reshape(-1, 2)

    def pair_index(self, pair: Pair) -> int:
        """A pair that was never trained on gets the known one that shares most tones with it.

        Ties go to the same roots, and then to the commoner pair.
        """
        if pair not in self._pair_indexes:
            known = self.known_pairs
            distances = [sum(map(_distance, pair, other)) for other in known]
            self._pair_indexes[pair] = distances.index(min(distances))
        return self._pair_indexes[pair]

    def stand_ins(self, song: Song) -> dict[str, str]:
        used = {c.pair: self.known_pairs[self.pair_index(c.pair)] for c in conditions(song)}
        return {_name(pair): _name(other) for pair, other in used.items() if pair != other}

    @cached_property
    def known_pairs(self) -> list[Pair]:
        return [(first, second) for first, second in self.pairs.tolist()]

    @cached_property
    def _pair_indexes(self) -> dict[Pair, int]:
        return {pair: index for index, pair in enumerate(self.known_pairs)}

    @cached_property
    def word_indexes(self) -> dict[Word, int]:
        return {Word(*word): index for index, word in enumerate(self.words.tolist())}

    def nearest_word(self, word: Word) -> int:
        if word in self.word_indexes:
            return self.word_indexes[word]
        apart = (self.words.long() - self.words.new_tensor(word)).abs()
        return int((4 * apart[:, 0] + 2 * apart[:, 1] + apart[:, 2]).argmin())


def _name(pair: Pair) -> str:
    return " ".join(chord_symbol(triad_chord(triad), Key(0, minor=False)) for triad in pair)


def _distance(triad: int, other: int) -> float:
    first, second = triad_chord(triad), triad_chord(other)
    return len(set(first.tones) ^ set(second.tones)) + (first.root != second.root) / 4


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
