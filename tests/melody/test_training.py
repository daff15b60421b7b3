import json
from functools import partial

import numpy as np
import pytest
import torch
from msgspec.structs import replace

from tests.songs import TUNE, song_of
from topline.cli.services import database
from topline.cli.writer import ready_model, stored_model, write_songs
from topline.melody.brief import brief_of
from topline.melody.ending import notes_of
from topline.melody.models import network_of
from topline.melody.scoring import score, total
from topline.melody.training import Schedule, train
from topline.melody.whole_song.rehearsal import rehearse
from topline.melody.whole_song.sampler import Sampler
from topline.melody.whole_song.scoring import section_nats
from topline.melody.whole_song.stepper import Stepper
from topline.melody.word_lstm.costs import semitones_outside
from topline.melody.word_lstm.course import WordCourse, new_network
from topline.music.corpus import CorpusSong
from topline.music.guard import CopyIndex
from topline.music.pitch import Range
from topline.music.request import Compose, Rewrite
from topline.music.samples import word_length
from topline.store.corpora import add_songs
from topline.store.models import find_model

SONGS = [song_of("verse:4 chorus:4", pitches=(TUNE * 3)[turn : turn + 32]) for turn in range(12)]
WALTZ = song_of("verse:6", "", TUNE[::-1], meter="3/4")


def fresh(range_weight=0.0, validation=SONGS[:2]):
    torch.manual_seed(0)
    network = new_network(SONGS)
    return network, WordCourse(network, SONGS, validation, 16, Range(60, 64), range_weight)


def test_the_shipped_word_lstm_has_the_papers_size():
    model = ready_model("word-lstm")
    assert model.card.parameters == pytest.approx(1.6e6, rel=0.02)
    assert model.network.lstm.hidden_size == 256


def test_lengths_are_sixteenths_below_half_a_bar_and_eighths_above():
    assert [word_length(n) for n in (1, 7, 8, 9, 10, 15, 40)] == [1, 7, 8, 10, 10, 16, 16]


def test_the_range_weight_draws_the_model_into_the_range():
    def outside(weight):
        network, course = fresh(weight)
        next(course.lessons(network, np.random.default_rng(0)))[0].backward()
        return -network.out.bias.grad @ semitones_outside(network.words[:, 1], Range(60, 64))

    assert outside(1) < outside(0) - 1


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    schedule = Schedule(4, 0.003, anneal=True, averaging=0.5)
    whole, course = fresh()
    exams = train(whole, course, schedule)
    verdicts = iter([True, True, False])
    assert len(train(*fresh(), schedule, tmp_path / "run", lambda _: next(verdicts))) == 3
    resumed, course = fresh()
    epochs = []
    assert (
        train(resumed, course, schedule, tmp_path / "run", lambda _: not epochs.append(1)) == exams
    )
    assert len(epochs) == 2
    assert torch.equal(resumed.out.weight, whole.out.weight)


def test_the_best_epoch_is_kept_when_later_ones_overfit():
    network, course = fresh(validation=[song_of(pitches=TUNE[::-1])])
    exams = train(network, course, Schedule(40, 0.01, patience=3))
    assert len(exams) == exams.index(min(exams)) + 4
    assert course.exam(network) == min(exams)


@pytest.mark.parametrize("recipe", [[], ["--architecture", "word-lstm"], ["--teacher", "topline"]])
def test_a_trained_model_learns_gets_a_card_and_an_index_and_composes(cli, tmp_path, recipe):
    db = database()
    with db.write() as connection:
        add_songs(connection, "mine", [CorpusSong(str(n), "train", s) for n, s in enumerate(SONGS)])
        add_songs(connection, "mine", [CorpusSong("unused", "test", WALTZ)])
    assert cli("train", "ours", "--corpus", "mine", "--epochs", 3, *recipe)[0] == 0
    card = json.loads(cli("models", "show", "ours")[1])
    assert card["metrics"]["nats"] < card["metrics"]["nats_before"]
    assert f"ours@{card['version']}" in cli("models")[1]
    with db.read() as connection:
        index = CopyIndex(find_model(connection, "ours").copy_index)
    assert index.longest_match(SONGS[1].melody) == 32
    assert index.longest_match(WALTZ.melody) == 16
    model = f"ours@{card['version']}"
    assert cli("compose", "--model", model, "--form", "verse", "-o", tmp_path / "a.json")[0] == 0
    assert json.loads((tmp_path / "a.json").read_bytes())["origin"]["model"] == model


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["topline", "--corpus", "x"], "comes with Topline"),
        (["ours", "--corpus", "x"], "none named 'x'"),
    ],
)
def test_training_that_cannot_start_says_why(cli, arguments, message):
    status, _, errors = cli("train", *arguments)
    assert (status, message in errors) == (2, True)


def test_rehearsal_tilts_the_sampler_towards_the_songs_and_leaves_scoring_alone():
    """The songs are the model's own at a low temperature, so it must learn to be more careful."""
    network = network_of(stored_model("topline")).requires_grad_(False)
    requests = [Compose(seed=seed, form="verse:8", temperature=0.8) for seed in range(300)]
    songs = list(write_songs((request, None) for request in requests))

    def nats(melodies):
        each = partial(section_nats, Stepper(network.arrays()))
        return total(score(each, song) for song in melodies).per_note

    def own_songs():
        briefs = [brief_of(Rewrite(seed=seed), song) for seed, song in enumerate(songs[:100])]
        sung = Sampler(Stepper(network.arrays()), CopyIndex(b"")).write(briefs)
        return [replace(b.song, melody=notes_of(w, b)) for b, w in zip(briefs, sung, strict=True)]

    wanted, before = nats(songs[:100]), nats(own_songs())
    rehearse(network, songs, rounds=1, seed=0)
    assert abs(nats(own_songs()) - wanted) < 0.7 * (before - wanted)
    assert nats(songs[:100]) == pytest.approx(wanted)
