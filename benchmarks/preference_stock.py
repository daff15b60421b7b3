"""Preferential optimisation as BoTorch's tutorials do it, and the measure of a race with it."""

import warnings

import numpy as np
import torch
from botorch.acquisition.monte_carlo import qUpperConfidenceBound
from botorch.acquisition.preference import qExpectedUtilityOfBestOption
from botorch.fit import fit_gpytorch_mll
from botorch.models.pairwise_gp import PairwiseGP, PairwiseLaplaceMarginalLogLikelihood
from botorch.optim.optimize import optimize_acqf

from topline.preference.grid import Floats
from topline.preference.history import History
from topline.preference.optimiser import Optimiser
from topline.preference.space import Melodies

RESTARTS, RAW_SAMPLES = 4, 128


def stock_round(optimiser: Optimiser, history: History, beta: float | None = None) -> Melodies:
    """`PairwiseGP` on the points, refitted, with qEUBO or else qUCB; the favourite is pending."""
    torch.manual_seed(optimiser.seed + len(history.answers))
    options = history.choices().options
    pairs = np.column_stack([options[:, 0].repeat(3), options[:, 1:].ravel()])
    points = torch.from_numpy(history.melodies.points)
    favourite = points[options[-1:, 0]]
    bounds = torch.tensor([[0.0], [1.0]]).double().expand(2, points.shape[1])
    with warnings.catch_warnings(action="ignore"):  # of jitter added, and of restarts
        model = PairwiseGP(points, torch.from_numpy(pairs))
        fit_gpytorch_mll(PairwiseLaplaceMarginalLogLikelihood(model.likelihood, model))
        acquisition = (
            qExpectedUtilityOfBestOption(model, X_pending=favourite)
            if beta is None
            else qUpperConfidenceBound(model, beta, X_pending=favourite)
        )
        new, _ = optimize_acqf(acquisition, bounds, 3, RESTARTS, RAW_SAMPLES)
    return optimiser.space.decode(new.numpy())


def stock_qeubo(optimiser: Optimiser, history: History, _far: float) -> Melodies:
    return stock_round(optimiser, history)


def rounds_to(distances: Floats, goal: float) -> float:
    """The round at which the mean of (trials, rounds) distances first comes down to `goal`."""
    means = distances.mean(0)
    if means.min() > goal:
        return np.inf
    at = int(np.argmax(means <= goal))
    return at + float((means[at - 1] - goal) / (means[at - 1] - means[at])) if at else 1.0
