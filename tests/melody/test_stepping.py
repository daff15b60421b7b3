"""The whole-song network gives the same answers however it is run."""

import numpy as np
import pytest
import safetensors.numpy
import torch

from tests.songs import TUNE, song_of
from topline.cli.writer import ready_model, stored_model
from topline.melody.brief import brief_of
from topline.melody.models import network_of
from topline.melody.whole_song.course import sung_sheet
from topline.melody.whole_song.network import as_tensors
from topline.melody.whole_song.ops import NUMPY
from topline.melody.whole_song.sampler import Sampler
from topline.melody.whole_song.stepper import Stepper
from topline.melody.whole_song.torch_ops import torch_ops
from topline.melody.whole_song.trace import trace
from topline.music.request import Rewrite

SONG = song_of("verse:4 chorus:4 verse:4", pitches=TUNE * 3)
BRIEFS = [brief_of(Rewrite(seed=1), SONG), brief_of(Rewrite(seed=2, bars="10-11"), SONG)]


def test_the_compiled_sigmoid_is_a_sigmoid_however_far_out():
    values = np.float32([[*np.linspace(-20, 20, 999), -1e4, -90, 90, 1e4]])
    wanted = torch.from_numpy(values).double().sigmoid().numpy()
    assert NUMPY.sigmoid(values) == pytest.approx(wanted, rel=1e-6, abs=1e-30)


def test_torch_which_a_gpu_needs_writes_the_notes_that_numpy_does():
    model, arrays = ready_model("topline"), safetensors.numpy.load(stored_model("topline").weights)
    in_torch = Sampler(Stepper(arrays, torch_ops("cpu")), model.copies)
    assert in_torch.write(BRIEFS) == model.write(BRIEFS)


def test_scoring_sees_the_logits_that_training_does():
    network, steps = network_of(stored_model("topline")), trace(sung_sheet(SONG))
    cues = [as_tensors(arrays, "cpu") for arrays in steps.cues]
    trained, _ = network(cues, torch.ones(1, len(steps.chosen), dtype=torch.bool))
    for ours, theirs in zip(
        Stepper(network.arrays()).song_logits(steps.cues), trained, strict=True
    ):
        assert ours == pytest.approx(theirs.detach().numpy(), abs=2e-3)


def test_tries_that_share_an_opening_write_what_they_would_have_alone(monkeypatch):
    model, tries = ready_model("topline"), [(1, stream) for stream in range(4)]
    sampler = Sampler(model.network, model.copies)
    shared = sorted(sampler.sing(BRIEFS, tries))
    monkeypatch.setattr("topline.melody.whole_song.batch._REACH", 10**4)  # no opening is that long
    assert shared == sorted(sampler.sing(BRIEFS, tries))
    assert len({tuple(words) for _, _, words in shared}) > 1


def test_a_song_may_be_written_in_the_pause_of_another():
    model, between = ready_model("topline"), []

    def pause():
        if len(between) < 3:
            between.append(model.write(BRIEFS[:1]))

    assert model.write(BRIEFS[::-1], pause)[1:] * 3 == [words for [words] in between]
