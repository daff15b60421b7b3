"""Examples and the loss for the chord network."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from topline.ingest.analysis.chords import NETWORK, NO_CHORD, SHAPES, beat_features, chord_logits
from topline.ingest.analysis.grid import beat_offset
from topline.ingest.analysis.melody_line import melody_line
from topline.ingest.score import END, START, Notes, among
from topline.ingest.training.fit import Example, fit
from topline.ingest.training.pop909 import UNNAMED, songs_in
from topline.music.chord import Chord
from topline.music.corpus import Split
from topline.music.song import BEAT

_SKIPPED = -100  # the class that torch's losses pass over
_EXCERPT = 96  # beats; songs repeat themselves, so more of one teaches little


class _Arrangement(NamedTuple):
    melody: Notes
    backing: Notes
    classes: NDArray[np.int_]  # one for each beat


def _arrangements(data: Path, split: Split) -> Iterator[_Arrangement]:
    for song in songs_in(data, split):
        if not beat_offset(song.piano):
            melody = melody_line(song.piano)[0]
            classes = np.array([_class_of(chord) for chord in song.chords_by_beat()])
            yield _Arrangement(melody, song.piano[~among(song.piano, melody)], classes)


def _class_of(chord: Chord | None) -> int:
    if chord is None or chord == UNNAMED:
        return NO_CHORD if chord is None else _SKIPPED
    return chord.root * len(SHAPES) + SHAPES.index((chord.quality, (chord.bass - chord.root) % 12))


def _example(song: _Arrangement, chance: random.Random | None = None) -> Example:
    melody, backing, classes = song
    if chance:
        first = max(min(chance.randint(-32, len(classes) - 64), len(classes) - _EXCERPT), 0)
        classes = classes[first : first + _EXCERPT]
        melody, backing = (_excerpt(notes, first, len(classes)) for notes in (melody, backing))
        if chance.random() < 0.1:
            melody = melody[:0]
    return beat_features(melody, backing, BEAT, len(classes)), torch.from_numpy(classes)


def _excerpt(notes: Notes, first: int, beats: int) -> Notes:
    moved = notes - (first * BEAT, first * BEAT, 0, 0)
    return moved[(moved[:, END] > 6) & (moved[:, START] < beats * BEAT - 3)]


def _loss(outputs: Tensor, classes: Tensor) -> Tensor:
    chords, none, change = chord_logits(outputs)
    changes = (classes[1:] != classes[:-1]).float()
    naming = F.cross_entropy(torch.hstack([chords, none]), classes, reduction="none").mean()
    return naming + F.binary_cross_entropy_with_logits(change[1:], changes)


def train_chords(data: Path) -> None:
    validation = [_example(song) for song in _arrangements(data, "validation")]
    train = list(_arrangements(data, "train"))
    fit(NETWORK, len(SHAPES) + 2, train * 4, validation, _example, _loss, epochs=6, rate=3e-3)
