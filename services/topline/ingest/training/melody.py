"""Examples and losses for the two melody networks."""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from topline.ingest.analysis import melody_line, melody_track
from topline.ingest.score import (
    END,
    PITCH,
    START,
    VELOCITY,
    WRITTEN_VELOCITY,
    Notes,
    among,
    in_order,
)
from topline.ingest.training.fit import Example, fit
from topline.ingest.training.pop909 import songs_in
from topline.music.corpus import Split
from topline.music.song import BAR, BEAT

_Part = tuple[Notes, Notes]  # all the notes, and those of the melody


def _parts(data: Path, split: Split) -> Iterator[_Part]:
    for song in songs_in(data, split):
        if song.original_file.exists():
            tracks = song.original_tracks
            notes = in_order(np.vstack(list(tracks.values())))
            # On one channel, overlapping notes of one pitch end in the order in which they began.
            began, ended = (np.lexsort((notes[:, at], notes[:, PITCH])) for at in (START, END))
            notes[began, END] = notes[ended, END]
            yield notes, tracks["MELODY"]
        elif song.alignment.share_found > 0.95:
            yield song.piano, song.alignment.melody


def _line_example(part: _Part, chance: random.Random | None = None) -> Example:
    notes, sung = part[0].copy(), among(*part)
    if chance:
        if chance.random() < 0.12:  # a tune over plain chords, perhaps with no introduction
            backing = _block_chords(notes[~sung], np.quantile(notes[sung, PITCH], 0.1), chance)
            notes = np.vstack([notes[sung], backing])
            order = np.lexsort((notes[:, PITCH], notes[:, START]))
            notes, sung = notes[order], order < sung.sum()
        if chance.random() < 0.2:
            first = chance.choice(notes[sung, START][: sung.sum() // 2]) // BEAT * BEAT
            last = first + BAR * chance.choice((8, 16, 32, 64))
            inside = (notes[:, START] >= first) & (notes[:, START] < last)
            notes, sung = notes[inside], sung[inside]
        length = (notes[:, END] - notes[:, START]) * chance.uniform(0.85, 1.15)
        notes[:, VELOCITY] += sung * chance.gauss(0, 3)
        if chance.random() < 0.3:  # as a notation program plays it
            notes[:, VELOCITY] = WRITTEN_VELOCITY
            if chance.random() < 0.5:
                room = np.diff(notes[sung, START], append=np.inf)
                length[sung] = np.where(room < length[sung] + BEAT, room, length[sung])
                length = np.maximum(np.ceil(length / 6), 1) * 6
        notes[:, END] = notes[:, START] + length
    features, slots = melody_line.onset_features(notes)
    right = among(notes, notes[sung])[slots] & (slots >= 0)
    target = np.where(right.any(1), right.argmax(1), melody_line.SLOTS)
    return features, (torch.from_numpy(target), torch.from_numpy(slots < 0))


def _block_chords(backing: Notes, ceiling: float, chance: random.Random) -> Notes:
    step = chance.choice((BEAT, 2 * BEAT, BAR))
    cells = np.unique(np.column_stack([backing[:, START] // step, backing[:, PITCH] % 12]), axis=0)
    cells = cells[np.arange(len(cells)) - np.searchsorted(cells[:, 0], cells[:, 0]) < 4]
    top = round(ceiling) + chance.randint(-8, 1)
    start, pitch = cells[:, 0] * step, top - (top - cells[:, 1]) % 12
    return np.column_stack([start, start + step, pitch, np.full(len(cells), 75)])


def _line_loss(logits: Tensor, labels: tuple[Tensor, Tensor]) -> Tensor:
    target, empty = labels
    return F.cross_entropy(logits.masked_fill(F.pad(empty, (0, 1)), -1e4), target)


def train_melody_line(data: Path) -> None:
    validation = [_line_example(part) for part in _parts(data, "validation")]
    train = list(_parts(data, "train"))
    outputs = melody_line.SLOTS + 1
    fit(
        melody_line.NETWORK,
        outputs,
        train,
        validation,
        _line_example,
        _line_loss,
        epochs=22,
        rate=2e-3,
        decay=0.1,
        dropout=0.15,
    )


def _track_example(tracks: dict[str, Notes], chance: random.Random | None = None) -> Example:
    """The melody first. A band's other parts are cut from the piano's."""
    parts = [tracks["MELODY"], *(notes for name, notes in tracks.items() if name != "MELODY")]
    if chance:
        piano = tracks["PIANO"]
        lowest = np.diff(piano[:, START], prepend=-1) > 0
        low = piano[:, PITCH] < np.quantile(piano[:, PITCH], 0.3)
        band = [
            piano[lowest & low] - (0, 0, chance.choice((0, 12)), 0),
            piano[np.roll(lowest, -1) & ~low] + (0, 0, chance.choice((0, 12)), 0),
            _block_chords(piano, chance.randint(60, 80), chance),
        ]
        parts = parts[:1] + chance.sample(parts[1:] + band, chance.randint(1, len(parts) + 2))
        if chance.random() < 0.15:  # melody and accompaniment share a track
            parts = [in_order(np.vstack([parts[0], piano])), band[0], band[2]]
        if chance.random() < 0.3:
            first = chance.choice(parts[0][:, START])
            last = first + BAR * chance.choice((4, 8, 16, 32))
            parts = [p[(p[:, START] >= first) & (p[:, START] < last)] for p in parts]
        parts[0] = parts[0] + (0, 0, chance.choice((0, 0, 0, -12, -5, 5)), 0)
    return melody_track.track_features([notes for notes in parts if len(notes)]), None


def _track_loss(logits: Tensor, _: None) -> Tensor:
    return -logits[:, 0].log_softmax(0)[0]


def train_melody_track(data: Path) -> None:
    train, validation = (
        [song.original_tracks for song in songs_in(data, split) if song.original_file.exists()]
        for split in ("train", "validation")
    )
    chance = random.Random(1)
    cases = [_track_example(tracks, way) for tracks in validation for way in (None, chance, chance)]
    fit(melody_track.NETWORK, 1, train * 3, cases, _track_example, _track_loss, 8)
