import numpy as np
import pytest
import torch
from botorch.acquisition import PosteriorMean, qUpperConfidenceBound
from botorch.sampling.stochastic_samplers import StochasticSampler
from scipy.special import softmax

from topline.preference import ideal
from topline.preference.choice_gp import ChoiceGP, as_if_heard, laplace
from topline.preference.ideal import Choices, evidence, liking


@pytest.fixture
def choices():
    return Choices(
        np.random.default_rng(0).normal(size=(7, 5)),
        np.array([[2, 0, 1, 3], [5, 2, 4, 6]]),
        np.zeros(7),
    )


def test_laplace_finds_the_mode_and_curvature_that_autograd_does():
    random = np.random.default_rng(0)
    offsets, features = 3 * random.normal(size=(20, 4)), 5 * random.normal(size=(20, 4, 6))
    weights = random.random(20)

    def cost(w):
        logits = torch.tensor(offsets) + torch.tensor(features) @ w
        return w @ w / 2 - torch.tensor(weights) @ logits.log_softmax(1)[:, 0]

    mode, root = laplace(offsets, features, weights)
    assert torch.func.grad(cost)(torch.tensor(mode)).abs().max() < 0.01
    curvature = torch.autograd.functional.hessian(cost, torch.tensor(mode)).numpy()
    np.testing.assert_allclose(root @ root.T @ curvature, np.eye(6), atol=0.02)


def test_the_evidence_is_the_softmax_likelihood_of_the_choices(choices):
    ideals = np.random.default_rng(1).normal(size=(300, 5))
    chances = softmax(liking(choices.sounds, ideals)[choices.options], axis=1)[:, 0]
    expected = choices.weights @ np.log(ideal.LAPSE / 4 + (1 - ideal.LAPSE) * chances)
    np.testing.assert_allclose(evidence(choices, ideals), expected, atol=1e-3)


def test_choices_that_no_ideal_explains_still_move_the_mean(choices):
    far_from_all = np.full((1, 5), 1e4)
    model = ChoiceGP(choices, far_from_all)
    means = PosteriorMean(model)(model.embed(choices.sounds)[:, None])
    assert means.argsort(descending=True)[:2].tolist() == [5, 2]
    assert float(means[5]) == pytest.approx(0, abs=1e-9)


def test_botorchs_sampled_acquisition_agrees_with_the_stated_mean_and_variance(choices):
    torch.manual_seed(0)
    model = ChoiceGP(choices, choices.sounds[:3])
    embedded = model.embed(choices.sounds + 1)[:, None]
    posterior = model.posterior(embedded)
    sampled = qUpperConfidenceBound(model, 1, StochasticSampler(torch.Size([20_000])))(embedded)
    np.testing.assert_allclose(
        sampled, (posterior.mean + posterior.variance**0.5).ravel(), atol=0.1
    )


def test_schonlaus_step_conditions_the_covariance_and_keeps_the_mean():
    before = torch.tensor(np.random.default_rng(0).normal(size=(6, 5)))
    after = as_if_heard(before, 2, noise=0.5)
    prior = before[:, 1:] @ before[:, 1:].T
    conditioned = prior - torch.outer(prior[2], prior[2]) / (prior[2, 2] + 0.5)
    np.testing.assert_allclose(after[:, 1:] @ after[:, 1:].T, conditioned, atol=1e-9)
    assert torch.equal(after[:, 0], before[:, 0])
