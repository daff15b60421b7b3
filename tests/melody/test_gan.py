import json

import numpy as np
import pytest
import torch

from tests.songs import TUNE, song_of
from topline.cli.services import database
from topline.melody.composing import fulfil
from topline.melody.gan.course import GanCourse, new_network
from topline.melody.gan.images import image_of, lines_in
from topline.melody.models import MelodyModel, model_of
from topline.melody.sixteenths import Word
from topline.melody.training import Schedule, train
from topline.music.corpus import CorpusSong
from topline.music.request import Compose, Rewrite
from topline.store.corpora import add_songs
from topline.structure.planning import plan

SONGS = [song_of("verse:4 chorus:4", pitches=(TUNE * 3)[turn : turn + 32]) for turn in range(12)]
MEMBERS = [CorpusSong(str(number), "train", song) for number, song in enumerate(SONGS)]


def fresh(repeats=1):
    torch.manual_seed(0)
    network = new_network(SONGS)
    return network, GanCourse(network, SONGS * repeats, SONGS[:2], 16)


@pytest.fixture(scope="module")
def trained():
    network, course = fresh(repeats=6)
    exams = train(network, course, Schedule(12, 0.001, momentum=0.5))
    return MelodyModel(model_of(network, "gan", "test"), torch.device("cpu")), exams


def test_an_image_gives_its_notes_back_except_that_repeated_ones_join():
    images = [
        [Word(0, 60, 4), Word(4, 62, 2), Word(28, 62, 8)],
        [],
        [Word(0, 70, 2), Word(2, 70, 3)],
    ]
    lines = lines_in(np.stack([image_of(words) for words in images]))
    assert np.transpose(lines).tolist() == [
        [0, 0, 60, 4],
        [0, 4, 62, 2],
        [0, 28, 62, 4],
        [2, 0, 70, 5],
    ]


def test_the_discriminator_learns_to_judge_and_is_not_taught_to_be_fooled():
    network, course = fresh()
    judge = torch.optim.Adam(network.discriminator.parameters(), 0.003)
    for epoch in range(8):
        for loss, _ in course.lessons(network, np.random.default_rng(epoch)):
            judge.zero_grad()
            loss.backward()
            judge.step()
    # Nearly all of this is the generator's loss, which one shared loss would have kept near 1.
    assert loss > 4


def test_training_brings_the_songs_nearer_to_real_ones(trained):
    _, exams = trained
    assert min(exams) < exams[0] - 0.1


def test_a_seed_gives_one_song_whatever_shares_its_batch(trained):
    orders = [(request, plan(request, None)) for request in (Compose(seed=s) for s in range(5))]
    together = fulfil(trained[0], orders)
    assert together == [fulfil(trained[0], [order])[0] for order in orders]
    assert all(song.melody for song in together)
    again = fulfil(trained[0], [(Rewrite(seed=seed), together[0]) for seed in (1, 2)])
    assert again[0].melody != again[1].melody


@pytest.mark.parametrize(("asked", "low", "high"), [("C3-C4", 48, 60), ("E5-B5", 76, 83)])
def test_it_keeps_to_a_range(trained, asked, low, high):
    request = Compose(seed=1, range=asked, key="F# minor", form="verse:7")
    (song,) = fulfil(trained[0], [(request, plan(request, None))])
    pitches = [note.pitch for note in song.melody]
    assert low <= min(pitches) < max(pitches) <= high


def test_a_rewrite_of_some_bars_leaves_the_others(trained):
    (song,) = fulfil(trained[0], [(Rewrite(seed=1, bars="3-4"), SONGS[0])])
    inside = [note for note in song.melody if 192 <= note.start < 384]
    assert inside
    assert [n for n in song.melody if n not in inside] == SONGS[0].melody[:8] + SONGS[0].melody[16:]


def test_the_commands_train_list_tune_and_use_it_but_refuse_what_it_cannot_do(cli, tmp_path):
    with database().write() as connection:
        add_songs(connection, "mine", MEMBERS)
    learn = "--corpus", "mine", "--epochs", 2
    assert "in distance" in cli("train", "drawn", "--architecture", "gan", *learn)[1]
    assert cli("train", "tuned", "--base", "drawn", *learn)[0] == 0
    assert "tuned@" in cli("models")[1]
    song = tmp_path / "song.json"
    assert cli("compose", "--model", "tuned", "-o", song)[0] == 0
    assert json.loads(song.read_bytes())["melody"]
    for arguments, message in (
        (["score", song, "--model", "drawn"], "no likelihood"),
        (["compose", "--model", "drawn", "--density", "busy", "-o", song], "no such control"),
        (["train", "taught", "--base", "drawn", "--teacher", "topline", *learn], "this is a gan"),
    ):
        status, _, errors = cli(*arguments)
        assert (status, message in errors) == (2, True)
