"""Training on the paper's songs, with a model kept at each of several epochs."""

import hashlib
from typing import NamedTuple

import torch
from torch import nn

from topline.cli.experiments.lab.frame import Setting
from topline.files import write_whole
from topline.melody.models import MelodyModel, model_of, weights_of
from topline.melody.recipes import copy_index, material_of
from topline.melody.training import Course, Schedule, train
from topline.melody.word_lstm.course import WordCourse, new_network
from topline.music.guard import CopyIndex
from topline.music.pitch import Range
from topline.music.song import Song
from topline.store.shipped import Architecture

RANGE = Range(60, 72)
_KEPT = (1, 2, 3, 5, 7, 10, 15, 20, 30, 40)  # epochs


class Songs(NamedTuple):
    train: list[Song]
    validation: list[Song]
    test: list[Song]
    copies: CopyIndex  # of the training songs alone

    @property
    def identity(self) -> object:
        """All that training reads of them."""
        return [(song.key, song.sections, song.chords, song.melody) for song in self.train]


def paper_songs(setting: Setting) -> Songs:
    """NeuralMelody has no test songs, so every fifth of its training songs is set aside."""
    material = material_of({"neuralmelody": setting.corpus("neuralmelody")}, ["neuralmelody"])
    songs = material.own[: 10 if setting.quick else None]
    test = songs[::5]
    del songs[::5]
    return Songs(songs, material.validation, test, CopyIndex(copy_index(songs)))


class WordRun(NamedTuple):
    """The paper's settings. It names no batch size; its program's is 1, which is slow."""

    bars: int = 2
    batch: int = 16
    range_weight: float = 0.0001
    copy_weight: float = 0
    seed: int = 0


def word_models(
    setting: Setting, songs: Songs, run: WordRun, epochs: int
) -> dict[int, MelodyModel]:
    """The `word-lstm` after 1, 2, 3, 5 and so on epochs, up to `epochs`."""
    torch.manual_seed(run.seed)
    network = new_network(songs.train, run.bars).to(setting.device)
    course = WordCourse(
        network, songs.train, songs.validation, run.batch, RANGE, run.range_weight, run.copy_weight
    )
    kept = [epoch for epoch in _KEPT if epoch <= epochs]
    schedule = Schedule(epochs, learning_rate=0.001, seed=run.seed)
    return stages(setting, "word-lstm", network, course, schedule, kept, (run, songs.identity))


def stages(
    setting: Setting,
    architecture: Architecture,
    network: nn.Module,
    course: Course,
    schedule: Schedule,
    epochs: list[int],
    identity: object,
) -> dict[int, MelodyModel]:
    """The model after each of `epochs`, trained unless OUT/weights has it from an earlier run.

    `identity` is whatever tells this run from others. The models have no copy guard.
    """
    folder = setting.folder.with_name("weights")
    folder.mkdir(exist_ok=True)
    name = f"{architecture}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:12]}"
    paths = {epoch: folder / f"{name}-{epoch}.safetensors" for epoch in epochs}

    def keep(trained: nn.Module, epoch: int) -> None:
        if epoch in paths:
            write_whole(paths[epoch], weights_of(trained))

    if not all(path.exists() for path in paths.values()):
        checkpoint = folder / f"{name}-unfinished.safetensors"
        train(network, course, schedule, checkpoint, watch=keep)
        checkpoint.unlink()
    model = model_of(network, architecture, name)
    return {
        epoch: MelodyModel(model._replace(weights=path.read_bytes()), setting.device)
        for epoch, path in paths.items()
    }
