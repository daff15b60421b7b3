"""From songs to a model with a card: the recipes, fine-tuning, and the stop before copying."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from torch import nn

from topline.errors import InputError
from topline.melody.brief import brief_of
from topline.melody.ending import notes_of
from topline.melody.exact import snap_weights
from topline.melody.gan import course as gan
from topline.melody.gan.network import Network as GanNetwork
from topline.melody.models import MelodyModel, model_of, network_of
from topline.melody.scoring import total
from topline.melody.sixteenths import slots_in, words_of
from topline.melody.training import Course, Schedule, train
from topline.melody.whole_song.course import WholeSongCourse, manners_of
from topline.melody.whole_song.network import Network as WholeSongNetwork
from topline.melody.word_lstm.course import WordCourse, new_network
from topline.melody.word_lstm.network import Network as WordNetwork
from topline.music.corpus import CorpusSong
from topline.music.guard import COPY_RUN, CopyIndex
from topline.music.pitch import parse_range
from topline.music.request import Rewrite
from topline.music.song import SIXTEENTH, Note, Song, normalised, single_line
from topline.music.trainable import why_untrainable
from topline.music.training import Training
from topline.store.shipped import Model

_DIALECTS = 4  # corpora after this many share the last dialect
_LEAST_TO_REHEARSE = 200
_MOST_COPIED = 0.02  # of the notes of unguarded samples, beyond what the starting weights copy


class Material(NamedTuple):
    songs: list[tuple[Song, int]]  # each with the place of its corpus
    validation: list[Song]  # from the first corpus, whose style the model writes in
    protected: list[Song]  # what the copy guard must know

    @property
    def own(self) -> list[Song]:
        return [song for song, corpus in self.songs if corpus == 0]


def usable(song: Song) -> bool:
    return not why_untrainable(song)


def material_of(corpora: Mapping[str, Sequence[CorpusSong]], public: Collection[str]) -> Material:
    """Songs keep their split. If none validates, every sixth training song does so instead.

    All of a user's own songs are protected, used or not. A `public` corpus's test songs are not,
    since models are measured on them.
    """
    first, *others = ([s for s in songs if usable(s.song)] for songs in corpora.values())
    songs = [s.song for s in first if s.split == "train"]
    validation = [s.song for s in first if s.split == "validation"]
    if not validation:
        validation = songs[::6]
        del songs[::6]
    if not songs:
        raise InputError(
            "corpus",
            f"{next(iter(corpora))} needs at least two training songs with a melody in 4/4, 2/2 "
            "or 2/4; add some",
        )
    placed = [(song, 0) for song in songs]
    for place, corpus in enumerate(others, start=1):
        placed += [(s.song, min(place, _DIALECTS)) for s in corpus if s.split == "train"]
    protected = [song for song, _ in placed] + validation
    protected += [s.song for name in corpora if name not in public for s in corpora[name]]
    return Material(placed, validation, protected)


def copy_index(songs: Sequence[Song], also: bytes = b"") -> bytes:
    """Holds each song as it sounds, and as a model saw it: in one key, and on sixteenths."""
    melodies = [single_line(song.melody) for song in songs]
    for song in songs:
        words, _ = words_of(normalised(song).melody, slots_in(song))
        melodies.append([Note(pitch, start * SIXTEENTH, 1) for start, pitch, _ in words])
    return CopyIndex.of(melodies, also).to_bytes()


def build_model(
    options: Training,
    material: Material,
    data: dict[str, str],
    base: Model | None,
    teachers: Sequence[Model],
    device: torch.device,
    checkpoint: Path | None = None,
) -> Model:
    """Train from nothing, or tune `base`. `data` credits the corpora on the card."""
    torch.manual_seed(options.seed)
    songs = [song for song, _ in material.songs]
    architecture = base.card.architecture if base else options.architecture or "topline"
    for option in ("teachers", "rehearsals"):
        if getattr(options, option) and architecture != "topline":
            raise InputError(option, f"they are for a topline model, and this is a {architecture}")
    if options.rehearsals and len(material.own) < _LEAST_TO_REHEARSE:
        raise InputError("rehearsals", f"with under {_LEAST_TO_REHEARSE} songs they only add noise")
    network, course, schedule = _recipe(options, material, base, teachers, device)
    own_index, copied = CopyIndex(copy_index(songs)), []

    def copies_little(trained: nn.Module) -> bool:
        ready = MelodyModel(model_of(trained, architecture, options.name), device)
        copied.append(_copied_share(ready, songs, own_index))
        return copied[-1] <= copied[0] + _MOST_COPIED

    copies_little(network)
    exams = train(network, course, schedule, checkpoint, copies_little)
    if options.rehearsals and isinstance(network, WholeSongNetwork):
        from topline.melody.whole_song.rehearsal import rehearse  # scikit-learn is slow to import

        snap_weights(network)
        rehearse(network, material.own, options.rehearsals, options.seed)
    model = model_of(network, architecture, options.name)
    ready = MelodyModel(model, device)
    if architecture == "gan":
        metrics = {"distance_before": exams[0], "distance": course.exam(ready.network)}
    else:
        scores = total(map(ready.score, material.validation))
        metrics = {
            "nats_before": exams[0],
            "nats": scores.per_note,
            "nats_first_heard": scores.per_new_note,
        }
    metrics["copied_without_guard"] = _copied_share(ready, songs, own_index)
    card = replace(
        model.card,
        data=(base.card.data if base else {}) | data,
        training={
            "options": options.model_dump(exclude_none=True),
            "base": base and {"model": base.card.reference, **base.card.training},
            "songs": len(songs),
            "validation_songs": len(material.validation),
            "validation_by_epoch": [round(exam, 4) for exam in exams],
            "best_epoch": int(np.argmin(exams)),
            "stopped_for_copying": copied[-1] > copied[0] + _MOST_COPIED,
        },
        metrics={name: round(value, 4) for name, value in metrics.items()},
    )
    index = copy_index(material.protected, base.copy_index if base else b"")
    return Model(card, model.weights, index)


def _recipe(
    options: Training,
    material: Material,
    base: Model | None,
    teachers: Sequence[Model],
    device: torch.device,
) -> tuple[nn.Module, Course, Schedule]:
    songs = [song for song, _ in material.songs]
    if base:
        network = network_of(base)
    elif options.architecture == "word-lstm":
        network = new_network(songs)
    elif options.architecture == "gan":
        network = gan.new_network(songs)
    else:
        network = WholeSongNetwork(0)
    network.to(device)
    course: Course
    if isinstance(network, WordNetwork):
        course = WordCourse(
            network,
            songs,
            material.validation,
            options.batch or 96,
            parse_range(options.range),
            options.range_weight,
        )
        schedule = Schedule(epochs=60, learning_rate=0.001, patience=5)
    elif isinstance(network, GanNetwork):
        course = gan.GanCourse(network, songs, material.validation, options.batch or gan.BATCH)
        schedule = gan.SCHEDULE
    else:
        assert isinstance(network, WholeSongNetwork)
        network.set_dropout(0.3 if base else 0.15)
        network.set_manners(manners_of(material.own))
        lanes = options.batch or min(max(len(songs) // 5, 2), 24)
        taught = [network_of(teacher).to(device) for teacher in teachers]
        if not all(isinstance(teacher, WholeSongNetwork) for teacher in taught):
            raise InputError("teachers", "only a topline model can teach another")
        course = WholeSongCourse(material.songs, material.validation, lanes, taught)
        # The running mean of the weights spans about half an epoch.
        averaging = 1 - 1 / (1 + len(songs) / 5)
        schedule = Schedule(24, 0.001 if base else 0.004, 0.15, anneal=True, averaging=averaging)
    schedule = dataclasses.replace(
        schedule,
        epochs=schedule.epochs if options.epochs is None else options.epochs,
        seed=options.seed,
    )
    return network, course, schedule


def _copied_share(model: MelodyModel, songs: Sequence[Song], index: CopyIndex) -> float:
    """The share of notes that end a copy, when writing unguarded over training songs' chords."""
    some = songs[:: -(-len(songs) // 16)]
    briefs = [brief_of(Rewrite(seed=seed), song) for seed, song in enumerate(some)]
    melodies = map(notes_of, model.write(briefs), briefs)
    matches = np.concatenate([index.matches(melody) for melody in melodies])
    return float((matches >= COPY_RUN).sum() / max(len(matches), 1))
