import math

import numpy as np
import pytest
import safetensors.numpy
from msgspec.structs import replace

from tests.songs import TUNE, song_of
from topline.cli.writer import ready_model, stored_model
from topline.melody.brief import brief_of
from topline.melody.sixteenths import slots_in, words_of
from topline.melody.whole_song.sampler import Sampler
from topline.melody.whole_song.sheet import sheet_of
from topline.melody.whole_song.stepper import Stepper
from topline.melody.whole_song.trace import trace
from topline.music.request import Rewrite
from topline.music.song import Note

MODELS = ["topline", "word-lstm"]


def test_no_cue_depends_on_the_answer_or_on_any_later_note():
    song = song_of("verse:4 chorus:4 verse:4", pitches=TUNE * 3)
    line, _ = words_of(song.melody, slots_in(song))
    whole = trace(sheet_of(song, line))
    steps = np.flatnonzero(whole.chosen[:, 1] >= 0)
    for place in range(0, len(line), 5):
        word, rows = line[place], slice(steps[place] + 1)
        others = [[], [word._replace(pitch=50, length=1)], [word._replace(length=9)]]
        for choice, other in enumerate(others):
            cut = trace(sheet_of(song, line[:place] + other))
            for ours, theirs in zip(cut.cues[choice], whole.cues[choice], strict=True):
                assert np.array_equal(ours[rows], theirs[rows])


def test_the_score_is_the_probability_with_which_the_sampler_writes(monkeypatch):
    """Scoring runs the whole song at once and sampling a step at a time; they must agree."""
    monkeypatch.setattr("topline.melody.whole_song.sampler.cast", lambda *_: None)
    model, song = ready_model("topline"), song_of("verse:4 chorus:4 verse:4", pitches=TUNE * 3)
    brief = brief_of(Rewrite(), song)._replace(song=song, free=[(0, 1)], careful=True)
    monkeypatch.setattr("topline.melody.whole_song.batch._FOLLOWING", slots_in(song))
    arrays = safetensors.numpy.load(stored_model("topline").weights)
    untilted = Stepper(arrays | {"tilts": 0 * arrays["tilts"]})
    [(_, fit, _)] = Sampler(untilted, model.copies).sing([brief], [(0, 0)])
    assert -fit == pytest.approx(model.score(song).nats, rel=0.005)


@pytest.mark.parametrize("model", MODELS)
def test_no_note_is_left_out_however_strange(model):
    plain = song_of("verse:4 verse:4")
    strange = [Note(0, 400, 1), Note(127, 402, 2), Note(5, 402, 300), Note(60, 767, 1)]
    before, after = (
        ready_model(model).score(replace(plain, melody=plain.melody + n)) for n in ([], strange)
    )
    assert (before.notes, after.notes) == (16, 20)
    assert before.nats + 4 * 8 < after.nats < math.inf


@pytest.mark.parametrize("model", MODELS)
def test_only_sung_sections_count_and_a_long_note_is_one_bar(model):
    score = ready_model(model).score
    assert score(song_of("intro:2 verse:2")).notes == 8
    held = [replace(song_of(), melody=[Note(64, 0, ticks)]) for ticks in (96, 200)]
    assert score(held[0]) == score(held[1])


def test_a_returning_section_costs_the_whole_song_model_little_and_the_papers_as_much_again():
    song = song_of("verse:4 verse:4", pitches=TUNE * 2)
    ours, papers = (ready_model(model).score(song) for model in MODELS)
    assert ours.nats - ours.new_nats < 0.3 * ours.new_nats
    assert papers.nats == pytest.approx(2 * papers.new_nats)


def test_the_longest_and_most_repetitive_song_is_scored():
    drone = [Note(60, 6 * slot, 6) for slot in range(16 * 512)]
    score = ready_model("topline").score(replace(song_of("verse:512"), melody=drone))
    assert (score.notes, score.per_note < 0.1) == (8192, True)
