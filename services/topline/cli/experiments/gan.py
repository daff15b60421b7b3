"""Section 4.3: the GAN's tuning and mode collapse, beside `word-lstm` and real songs."""

import dataclasses
from collections.abc import Mapping

import numpy as np
import torch
from matplotlib.figure import Figure
from msgspec.structs import replace

from topline.cli.experiments.lab.figures import curve, panels
from topline.cli.experiments.lab.frame import Outcome, Setting, table
from topline.cli.experiments.lab.measures import (
    BEYOND_CHANCE,
    IN_SCALE,
    Measures,
    copying,
    density,
    sameness_across_songs,
    tuning,
)
from topline.cli.experiments.lab.runs import Songs, WordRun, paper_songs, stages, word_models
from topline.cli.experiments.lab.samples import Versions, as_written, examples, rewritten
from topline.melody.gan.course import BATCH, SCHEDULE, GanCourse, new_network
from topline.melody.gan.images import LOWEST, PITCHES, STEPS, image_of, lines_in
from topline.melody.gan.network import Network
from topline.melody.gan.sampler import Sampler
from topline.melody.models import MelodyModel
from topline.melody.word_lstm.conditions import conditions
from topline.melody.word_lstm.sentences import training_sentences
from topline.music.song import SIXTEENTH, Note, Song

_SAME = "Notes shared under one condition, %"
_SHOWN = 3  # images of one condition


def run(setting: Setting) -> Outcome:
    songs = paper_songs(setting)
    torch.manual_seed(SCHEDULE.seed)
    network = new_network(songs.train).to(setting.device)
    course = GanCourse(network, songs.train, songs.validation, BATCH)
    epochs = [5, 10] if setting.quick else list(range(10, SCHEDULE.epochs + 1, 10))
    schedule = dataclasses.replace(SCHEDULE, epochs=epochs[-1])
    identity = SCHEDULE, network.sizes, songs.identity
    models = stages(setting, "gan", network, course, schedule, epochs, identity)
    best = min(models, key=lambda epoch: course.exam(models[epoch].network))
    by_epoch = {epoch: _of_model(model, songs) for epoch, model in models.items()}

    word_epoch = 3 if setting.quick else 10
    words = word_models(setting, songs, WordRun(), word_epoch)[word_epoch]
    drawn = [[_through_images(song) for song in own] for own in (songs.test, songs.train)]
    rivals = {
        "word-lstm": _of_model(words, songs),
        "Real songs": _measured(as_written(songs.test), songs.train),
        "Real songs, read off their images": _measured(as_written(drawn[0]), drawn[1]),
    }
    rows = {f"GAN, epoch {best}": by_epoch[best]} | rivals
    return Outcome(
        {
            "The GAN at its best on validation": table("System", rows),
            "The GAN by epoch": table("Epoch", by_epoch),
        },
        _figure(by_epoch, rivals, models[best], songs.train),
        examples({"gan": models[best], "word-lstm": words}, songs.copies),
    )


def _of_model(model: MelodyModel, songs: Songs) -> Measures:
    many = rewritten(model, songs.train)
    figures = _measured(rewritten(model, songs.test), [takes[0] for takes in many])
    return figures | copying(many, songs.copies)


def _measured(held_out: Versions, many: list[Song]) -> Measures:
    """Collapse is taken over the training songs' chords, since too few test songs share any."""
    return tuning(held_out) | {_SAME: sameness_across_songs(many)} | density(held_out)


def _through_images(song: Song) -> Song:
    """What a perfect generator would make of the song."""
    sung = training_sentences([song])
    window, *lines = lines_in(np.stack([image_of(words) for _, words in sung]))
    starts = [sung[place][0].start for place in window]
    melody = [
        Note(pitch, (start + position) * SIXTEENTH, length * SIXTEENTH)
        for start, (position, pitch, length) in zip(
            starts, np.transpose(lines).tolist(), strict=True
        )
    ]
    return replace(song, melody=melody)


def _figure(
    by_epoch: Mapping[int, Measures],
    rivals: Mapping[str, Measures],
    model: MelodyModel,
    songs: list[Song],
) -> Figure:
    shown = {
        IN_SCALE: "Notes in scale, %",
        BEYOND_CHANCE: "On the chord, in points beyond chance",
        _SAME: _SAME,
    }
    titles = [f"One condition, noise {draw + 1}" for draw in range(_SHOWN)]
    figure, axes = panels(*shown.values(), *titles, rows=2)
    for panel, measure in zip(axes, shown, strict=False):
        curve(panel, list(by_epoch), [row[measure] for row in by_epoch.values()], "GAN")
        for name, colour in (("word-lstm", "C1"), ("Real songs", "grey")):
            panel.axhline(rivals[name][measure].value, color=colour, ls="--", label=name)
        panel.set_xlabel("Epoch")
    axes[0].legend(frameon=False)
    assert isinstance(model.network, Network)
    images = Sampler(model.network).images(conditions(songs[0])[:1] * _SHOWN, seed=0)
    extent = 0, STEPS, LOWEST - 0.5, LOWEST + PITCHES - 0.5
    for panel, image in zip(axes[-_SHOWN:], images, strict=True):
        panel.imshow(image, "Greys", vmin=0, vmax=1, origin="lower", aspect="auto", extent=extent)
        panel.set(xlabel="Sixteenth", ylabel="Pitch", ylim=(54, 84))
    return figure
