"""A Gaussian process for how much the user likes a melody, learnt from choices of one among four.

    f(x) = liking(x, ideal) + g(x),    P(x is chosen) = softmax of f over the four

The first term has the mean and covariance that the guesses at the ideal give it. The second, for
whatever a distance cannot explain, has a Matérn 1/2 kernel between melodies, and its posterior is
Laplace's approximation. Both are of low rank, so a fit is linear in the number of rounds.

Choices fix f only up to a constant, which is taken to make the favourite's value 0.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from botorch.models.model import Model
from botorch.posteriors.posterior import Posterior
from scipy.linalg import cho_solve, cholesky
from scipy.linalg.lapack import dtrtri
from torch import Tensor

from topline.preference.grid import Floats
from topline.preference.ideal import Choices, liking
from topline.preference.likeness import distances

INDUCING = 32  # the latest melodies, through which g is expressed
AMPLITUDE, LENGTHSCALE = 0.7, 2.0


@dataclass
class LowRankNormal(Posterior):
    mean: Tensor  # (..., q, 1)
    root: Tensor  # (..., q, rank)
    device, dtype = torch.device("cpu"), torch.float64

    @property
    def variance(self) -> Tensor:
        variance: Tensor = torch.linalg.vecdot(self.root, self.root)
        return variance[..., None]

    def rsample(self, sample_shape: torch.Size | None = None) -> Tensor:
        shape = *(sample_shape or ()), *[1] * (self.root.dim() - 2), self.root.shape[-1], 1
        return self.mean + self.root @ torch.randn(shape, dtype=self.dtype)


class ChoiceGP(Model):
    """A BoTorch model whose inputs are `embed(sounds)`, so that a pool is embedded only once."""

    num_outputs = 1

    def __init__(self, choices: Choices, ideals: Floats) -> None:
        super().__init__()
        self._ideals, self._inducing = ideals, choices.sounds[-INDUCING:]
        gram = _kernel(self._inducing, self._inducing) + 1e-4 * np.eye(len(self._inducing))
        self._whiten = AMPLITUDE * _inverse_root(cholesky(gram, lower=True))
        shown = self._terms(choices.sounds)
        self._favourite = shown[choices.options[-1, 0]]
        shown = shown - self._favourite
        guesses = len(ideals)
        self._mode, self._root = laplace(
            shown[:, :guesses].mean(1)[choices.options],
            shown[:, guesses:][choices.options],
            choices.weights,
        )
        self.best_shown = float(self._embedded(shown)[:, 0].max())

    def embed(self, sounds: Floats) -> Tensor:
        """(n, ·) to (n, 1 + rank): the posterior mean, then a root of the posterior covariance."""
        return torch.from_numpy(self._embedded(self._terms(sounds) - self._favourite))

    def posterior(self, X: Tensor, *_: Any, **__: Any) -> LowRankNormal:  # noqa: N803
        """The joint posterior at (..., q, 1 + rank) embedded melodies."""
        return LowRankNormal(X[..., :1], X[..., 1:])

    def _terms(self, sounds: Floats) -> Floats:
        own = _kernel(sounds, self._inducing) @ self._whiten
        return np.hstack([liking(sounds, self._ideals), own])

    def _embedded(self, terms: Floats) -> Floats:
        likings, own = np.hsplit(terms, [len(self._ideals)])
        mean = likings.mean(1)
        spread = (likings - mean[:, None]) / np.sqrt(len(self._ideals))
        return np.column_stack([mean + own @ self._mode, spread, own @ self._root])


def as_if_heard(embedded: Tensor, row: int, noise: float = 0.3) -> Tensor:
    """Schonlau's step: the same mean, and the variance as if melody `row` had been observed."""
    direction = embedded[row].clone()
    direction[0] = 0
    variance = float(direction @ direction) + 1e-12
    shrink = (1 - np.sqrt(noise / (noise + variance))) / variance
    return torch.addr(embedded, embedded @ direction, direction, alpha=-shrink)


def laplace(offsets: Floats, features: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The mode of w and a root of its covariance, by Newton's method.

    w has a unit normal prior. Each choice, counted `weights` times, went to the first of four
    options whose logits are `offsets` (choices, 4) + `features` (choices, 4, rank) @ w.
    """

    def at(w: Floats) -> tuple[float, Floats]:
        logits = offsets + features @ w
        log_chances = logits - np.logaddexp.reduce(logits, 1, keepdims=True)
        return float(weights @ log_chances[:, 0] - w @ w / 2), np.exp(log_chances)

    rank = features.shape[-1]
    w = np.zeros(rank)
    height, chances = at(w)
    while True:
        centred = features - chances[:, None] @ features
        slope = weights @ centred[:, 0] - w
        scaled = (centred * np.sqrt(weights[:, None] * chances)[..., None]).reshape(-1, rank)
        factor = cholesky(scaled.T @ scaled + np.eye(rank), lower=True)
        step = cho_solve((factor, True), slope)
        if slope @ step < 1e-3:
            return w + step, _inverse_root(factor)
        while (tried := at(w + step))[0] < height:
            step /= 2
        w, (height, chances) = w + step, tried


def _kernel(first: Floats, second: Floats) -> Floats:
    return np.exp(-distances(first, second) / LENGTHSCALE)


def _inverse_root(factor: Floats) -> Floats:
    """R with R @ R.T the inverse of `factor` @ `factor`.T."""
    root: Floats = dtrtri(factor, lower=True)[0].T
    return root
