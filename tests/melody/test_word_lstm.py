import math

import pytest
import torch
from torch.nn import functional as F

from tests.songs import TUNE, song_of
from topline.cli.writer import stored_model
from topline.melody.brief import brief_of
from topline.melody.models import MelodyModel, model_of
from topline.melody.word_lstm import products
from topline.melody.word_lstm.conditions import conditions
from topline.melody.word_lstm.costs import copy_cost, semitones_outside, word_costs
from topline.melody.word_lstm.course import new_network
from topline.melody.word_lstm.network import padded
from topline.music.pitch import Range
from topline.music.request import Rewrite

PITCHES = torch.tensor([55, 62, 65, 69, 74])
OUTSIDE = semitones_outside(PITCHES, Range(62, 69)).double()
FOLLOWING = torch.tensor([0, 5, 2])


def logits():
    return torch.randn(3, 6, generator=torch.manual_seed(0), dtype=torch.float64).requires_grad_()


def test_the_range_costs_gradient_is_that_of_algorithm_1():
    given = logits()
    word_costs(given, FOLLOWING, OUTSIDE)[1].sum().backward()
    w = torch.tensor([max(p - 69, 0) if p > 62 else 62 - p for p in PITCHES.tolist()] + [0])
    p = given.detach().softmax(1)
    assert torch.allclose(given.grad, p * (w - (w * p).sum(1, keepdim=True)))


def test_the_costs_are_cross_entropy_and_expected_distance_with_true_gradients():
    nats, range_costs = word_costs(logits(), FOLLOWING, OUTSIDE)
    assert torch.allclose(nats, F.cross_entropy(logits(), FOLLOWING, reduction="none"))
    assert torch.allclose(range_costs, logits().softmax(1) @ OUTSIDE)
    assert torch.autograd.gradcheck(lambda given: word_costs(given, FOLLOWING, OUTSIDE), logits())


def test_the_copy_cost_counts_each_run_of_six_notes_within_a_sentence():
    real = torch.arange(8) <= torch.tensor([[7], [5], [6]])  # each sentence's notes, and its end
    nats = torch.full((int(real.sum()),), 0.1)
    assert copy_cost(nats, real) == pytest.approx(-3 * math.log(1 - math.exp(-0.6)))
    assert copy_cost(30 * nats, real) < 1e-6
    assert copy_cost(nats[:6], real[1:2, :6]) == 0


@pytest.mark.parametrize(
    ("bars", "pairs", "slots"),
    [
        (1, [(0,), (21,), (5,), (7,), (0,)], [16] * 5),
        (2, [(0, 21), (5, 7), (0, 0)], [32, 32, 16]),
        (4, [(0, 21, 5, 7), (0, 0, 0, 0)], [64, 16]),
    ],
)
def test_a_window_has_a_triad_for_each_of_its_bars(bars, pairs, slots):
    found = conditions(song_of("verse:5", "D Bm G A7", key="D major"), bars)
    assert ([c.pair for c in found], [c.slots for c in found]) == (pairs, slots)


def test_products_in_bytes_are_near_the_true_ones_whatever_the_weights_scale():
    torch.manual_seed(0)
    scales = torch.tensor([0, 0.01, 0.1, 3])
    weights, bias = torch.randn(4, 256) * scales[:, None], torch.randn(4)
    hidden = torch.randint(-128, 129, (50, 256)) / 128
    found = products.Product(weights)(products.whole(hidden), bias)
    assert ((found - F.linear(hidden, weights, bias)).abs() <= 0.5 * scales).all()


def test_a_seed_gives_one_song_with_and_without_products_in_bytes(monkeypatch):
    briefs, written = [brief_of(Rewrite(seed=seed), song_of("verse:8")) for seed in range(30)], []
    for vnni in (False, True):
        monkeypatch.setattr(products, "_HAS_VNNI", vnni)
        written.append(MelodyModel(stored_model("word-lstm"), "cpu").write(briefs))
    assert all(written[0])
    assert written[0] == written[1]


@pytest.mark.parametrize("bars", [1, 4])
def test_a_model_of_another_window_writes_in_all_of_its_bars_and_scores(bars):
    torch.manual_seed(0)
    song = song_of("verse:8", pitches=TUNE * 2)
    stored = model_of(new_network([song], bars), "word-lstm", "test")
    model = MelodyModel(stored, torch.device("cpu"))
    written = model.write([brief_of(Rewrite(seed=seed), song) for seed in range(20)])
    assert {start // 16 for words in written for start, _, _ in words} == set(range(8))
    assert model.score(song).per_note == pytest.approx(math.log(16), abs=1)


@pytest.mark.parametrize("sentences", [8, 64])
def test_dropout_hides_half_of_the_units_from_the_output_in_small_and_large_batches(sentences):
    torch.manual_seed(0)
    network = new_network([song_of()])
    inputs, real, _ = padded([[0]] * sentences, network.end, torch.device("cpu"))
    network.out.weight.data = torch.eye(256)
    network.out.bias.data = torch.zeros(256)
    hiddens = []
    network.lstm.register_forward_hook(lambda _, __, result: hiddens.append(result[0][:, 1:][real]))
    bits = torch.zeros(sentences, 2, dtype=torch.long)
    factors = torch.stack([network(bits, inputs, real) / hiddens[-1] for _ in range(20)])
    assert factors.unique().tolist() == [0, 2]
    assert factors.mean().item() == pytest.approx(1, abs=0.05)
