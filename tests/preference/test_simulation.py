import csv

import numpy as np
import pytest
from PIL import Image
from tslearn.metrics import cdist_soft_dtw_normalized

from benchmarks.preference_stock import rounds_to, stock_round
from topline.preference.history import History
from topline.preference.simulation import report, trial
from topline.preference.simulation.distance import GAMMA, divergence, series_of
from topline.preference.simulation.methods import random_search


def test_the_distance_is_tslearns_divergence_and_zero_for_equal_melodies(optimiser):
    grids = optimiser.space.atlas.grids[:5]
    ours = np.array([[divergence(a, b) for b in grids] for a in grids])
    theirs = cdist_soft_dtw_normalized([series_of(grid) for grid in grids], gamma=GAMMA)
    np.testing.assert_allclose(ours, theirs, atol=1e-8)
    assert ((ours == 0) == np.eye(5)).all()


def test_an_exact_chooser_never_loses_ground_and_a_noisy_one_does(optimiser):
    exact, noisy = (
        trial.play_many(optimiser, random_search, trial.Chooser(noise), range(5), 12)
        for noise in (0, trial.NOISY)
    )
    assert (np.diff(exact.distance) <= 0).all()
    assert not exact.mistaken.any()
    assert (np.diff(noisy.distance) > 0).any()


@pytest.mark.parametrize(("goal", "rounds"), [(9, 1), (8, 1), (6, 1.5), (2, 3), (1, np.inf)])
def test_rounds_to_a_distance_are_interpolated(goal, rounds):
    assert rounds_to(np.array([[8.0, 4, 2, 3]]), goal) == rounds


@pytest.mark.parametrize(("lead", "verdict"), [(5, "yes"), (0, "not shown"), (-5, "no")])
def test_a_finding_can_come_out_either_way(lead, verdict):
    noise = np.array([[1.0], [-1], [0.5], [-0.5]])
    courses = {
        "Adaptive": trial.Course(*[0 * noise] * 5),
        "Random": trial.Course(*[noise + lead] * 5),
    }
    (finding,) = report.findings(courses)
    assert f": {verdict}, by" in finding


def test_stock_botorch_proposes_three_points_of_the_space(optimiser):
    new = stock_round(optimiser, History(optimiser.first_round()).answered(1))
    assert new.points.shape == (3, 4)
    assert ((new.points >= 0) & (new.points <= 1)).all()


def test_simulate_draws_both_figures_and_tabulates_every_condition(cli, tmp_path):
    status, printed, _ = cli("simulate", "--trials", 2, "--rounds", 3, "-o", tmp_path / "out")
    assert status == 0
    assert "Variety rises with β" in printed
    assert "Adaptive is quickest" in printed
    for number in (3, 4):
        with Image.open(tmp_path / "out" / f"figure-{number}.png") as picture:
            assert picture.size == (1000, 380)
    rows = list(csv.DictReader((tmp_path / "out" / "rounds.csv").read_text().splitlines()))
    assert len(rows) == 6 * 5 * 3


def test_simulate_names_an_unknown_condition(cli):
    status, _, errors = cli("simulate", "--condition", "lucky")
    assert (status, "Intermediate" in errors) == (2, True)
