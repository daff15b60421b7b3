"""Classifiers that try to tell machine melodies from human ones. Each scores only unseen songs."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer
from torch import Tensor, nn
from torch.nn import functional as F

from topline.music.metrics import NoteTable

FOLDS = 5
Array = NDArray[Any]
Judge = Callable[[Any, Array, Any], Array]  # (examples, which are machines, new ones) to scores


class Verdict(NamedTuple):
    auc: float
    low: float  # the 95% interval, from resampling songs
    high: float


def _classifier(make: Callable[[], Any]) -> Judge:
    def judge(examples: Array, machine: Array, new: Array) -> Array:
        scores: Array = make().fit(examples, machine).predict_proba(new)[:, 1]
        return scores

    return judge


ON_STATISTICS = {
    "logistic": _classifier(
        lambda: make_pipeline(
            QuantileTransformer(n_quantiles=20),
            LogisticRegression(C=0.3, class_weight="balanced", max_iter=1000),
        )
    ),
    "forest": _classifier(
        lambda: ExtraTreesClassifier(
            200, min_samples_leaf=2, class_weight="balanced", random_state=0
        )
    ),
    "boosting": _classifier(
        lambda: HistGradientBoostingClassifier(
            max_iter=60, max_depth=4, max_bins=32, min_samples_leaf=10, class_weight="balanced"
        )
    ),
}


def cross_validated(judge: Judge, examples: Any, machine: Array, songs: Array) -> Array:
    """A song and all its rewrites are held out together."""
    scores = np.zeros(len(machine))
    for fold in range(FOLDS):
        held = songs % FOLDS == fold
        scores[held] = judge(examples[~held], machine[~held], examples[held])
    return scores


def verdict(scores: Array, machine: Array, songs: Array) -> Verdict:
    rng, names = np.random.default_rng(0), np.unique(songs, return_inverse=True)[1]
    draws = rng.multinomial(names.max() + 1, np.full(names.max() + 1, 1 / (names.max() + 1)), 300)
    resampled = [roc_auc_score(machine, scores, sample_weight=times[names]) for times in draws]
    low, high = np.quantile(resampled, [0.025, 0.975])
    return Verdict(float(roc_auc_score(machine, scores)), float(low), float(high))


_NOTES = 64  # of a phrase that the network reads
_SIZES = np.array([16, 18, 18, 25, 12, 13, 24, 3, 3, 3])  # of each field of a note
_FIRST_TOKENS = 1 + _SIZES.cumsum() - _SIZES


def as_tokens(phrases: Sequence[NoteTable]) -> Tensor:
    """(phrases, notes, fields), with 0 for no note: the notes themselves, and no statistics."""
    tokens = np.zeros((len(phrases), _NOTES, len(_SIZES)), np.int64)
    for row, notes in enumerate(phrase[:_NOTES] for phrase in phrases):
        start, pitch = notes["start"], notes["pitch"]
        pitch_at = np.full(8 * 16 + 64, -1)
        pitch_at[start] = pitch
        earlier = [pitch_at[start - lag] for lag in (16, 32, 64)]
        fields = np.stack([
            start % 16,
            notes["length"],
            np.diff(start, prepend=start[:1]),
            np.diff(pitch, prepend=pitch[:1]) + 12,
            notes["degree"],
            notes["above_root"],
            (pitch - 48) // 2,
            *(1 * (then >= 0) + (then == pitch) for then in earlier),
        ], 1)  # fmt: skip
        tokens[row, : len(notes)] = fields.clip(0, _SIZES - 1) + _FIRST_TOKENS
    return torch.from_numpy(tokens)


class _Listener(nn.Module):
    def __init__(self, width: int = 32) -> None:
        super().__init__()
        self.embedding = nn.EmbeddingBag(int(_SIZES.sum()) + 1, width, mode="sum", padding_idx=0)
        self.near = nn.Conv1d(width, width, 3, padding="same")
        self.far = nn.Conv1d(width, width, 3, padding="same", dilation=3)
        self.out = nn.Linear(2 * width, 1)
        self.embedding.weight.data.mul_(0.2)

    def forward(self, tokens: Tensor) -> Tensor:
        real = (tokens[:, :, 0] > 0)[:, None]
        notes = self.embedding(tokens.flatten(0, 1)).unflatten(0, tokens.shape[:2]).mT
        heard = self.near(F.dropout(notes, 0.1, self.training)).relu()
        heard = (heard + self.far(heard).relu()) * real
        pooled = torch.cat([heard.sum(2) / real.sum(2).clamp(min=1), heard.amax(2)], 1)
        logits: Tensor = self.out(pooled)[:, 0]
        return logits


def neural_judge(examples: Tensor, machine: Array, new: Tensor) -> Array:
    """A convolutional network that learns its own features from the notes."""
    torch.manual_seed(0)
    listener, truth = _Listener(), torch.from_numpy(machine).float()
    optimiser = torch.optim.AdamW(listener.parameters(), 5e-3, weight_decay=0.1, fused=True)
    balance = (1 - truth).sum() / truth.sum()
    for _ in range(8):
        for rows in torch.randperm(len(truth)).split(64):
            optimiser.zero_grad()
            logits = listener(examples[rows])
            F.binary_cross_entropy_with_logits(logits, truth[rows], pos_weight=balance).backward()
            optimiser.step()
    with torch.no_grad():
        scores: Array = listener.eval()(new).sigmoid().numpy()
    return scores
