"""Examples and losses for the networks that read a lead sheet: its key and its sections."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from topline.ingest.analysis import boundaries, keys
from topline.ingest.analysis.chords import heard_chords
from topline.ingest.analysis.lead_sheet import LeadSheet
from topline.ingest.analysis.melody import find_melody
from topline.ingest.datasets import openewld
from topline.ingest.score import NO_NOTES, START, WRITTEN_VELOCITY, Harmony, Track
from topline.ingest.training.fit import Example, fit
from topline.ingest.training.pop909 import Pop909Song, section_starts, songs_in
from topline.music.chord import QUALITIES, parse_chord
from topline.music.corpus import Split
from topline.music.key import Key
from topline.music.song import BEAT, Song


def written(song: Song) -> LeadSheet:
    melody = np.array(
        [(note.start, note.end, note.pitch, WRITTEN_VELOCITY) for note in song.melody], float
    )
    harmonies = [Harmony(span.start, parse_chord(span.symbol)) for span in song.chords]
    return LeadSheet(melody, harmonies, NO_NOTES, song.bar_ticks, song.bars)


def heard(song: Pop909Song) -> LeadSheet:
    """As the melody and chord networks find it in the piano part."""
    bar = song.corrected.bar_ticks
    bars = -int(-song.corrected.end // bar)
    line, backing, *_ = find_melody([Track("", song.piano)], (), notated=False)
    harmonies, _ = heard_chords(line, backing, BEAT, -(-bars * bar // BEAT))
    return LeadSheet(line, harmonies, backing, bar, bars)


def _bare(sheet: LeadSheet) -> LeadSheet:
    return replace(sheet, harmonies=[], backing=NO_NOTES)


def _key_cases(data: Path, split: Split) -> Iterator[tuple[NDArray[np.float64], int]]:
    """Counts by bar for a passage in one key, and that key's place in `KEYS`."""
    passages: list[tuple[LeadSheet, int, int, Key]] = []
    for song in songs_in(data, split):
        sheet, stated = heard(song), song.corrected.signatures
        bars = [0, *(round(signature.start / sheet.bar) for signature in stated[1:]), sheet.bars]
        for (first, after), (_, sharps, minor) in zip(pairwise(bars), stated, strict=False):
            if after - first >= 16:
                passages.append((sheet, first, after, Key(sharps, bool(minor))))
    # Rule-labelled: a standard that ends with its tune on the root of a plain chord is in that key.
    for _, side, standard in openewld.read(data / "openewld"):
        last = standard.melody[-1]
        chord = parse_chord(standard.chords[-1].symbol)
        if side == split and last.pitch % 12 == chord.root and 10 not in QUALITIES[chord.quality]:
            key = Key.on(chord.root, 3 in QUALITIES[chord.quality])
            if not any(section.key for section in standard.sections):
                passages.append((written(standard), 0, standard.bars, key))
    for sheet, first, after, key in passages:
        for version in (sheet, _bare(sheet)):
            yield keys.bar_counts(version)[first:after], 2 * key.tonic + key.minor


def _key_example(
    cases: list[tuple[NDArray[np.float64], int]], chance: random.Random | None = None
) -> Example:
    counts = []
    for by_bar, _ in cases:
        if chance and chance.random() < 0.3:
            by_bar = by_bar[chance.randrange(len(by_bar) // 2 + 1) :][: chance.randint(8, 64)]
        counts.append(by_bar.sum(0))
    return keys.key_features(np.array(counts)), torch.tensor([key for _, key in cases])


def _key_loss(logits: Tensor, right: Tensor) -> Tensor:
    return F.cross_entropy(logits.flatten(1), right)


def train_keys(data: Path) -> None:
    cases = list(_key_cases(data, "train"))
    random.Random(0).shuffle(cases)
    batches = [cases[first : first + 32] for first in range(0, len(cases), 32)]
    validation = [_key_example(list(_key_cases(data, "validation")))]
    fit(keys.NETWORK, 2, batches, validation, _key_example, _key_loss, 20, decay=0.5, dropout=0.3)


class _Form(NamedTuple):
    sheet: LeadSheet
    keys: list[Key]
    begins: NDArray[np.float32]  # by bar: the share of the label sets that start a section there


def _forms(data: Path, split: Split) -> Iterator[_Form]:
    for song in songs_in(data, split):
        starts = np.concatenate([section_starts(song.lead_sheet(labels)) for labels in (1, 2)])
        versions = [(written(song.lead_sheet()), starts)]
        if song.alignment.share_found > 0.9:
            versions.append((heard(song), song.alignment.on_piano(starts)))
        for sheet, ticks in versions:
            bars = (ticks / sheet.bar + 0.01).round().astype(int).clip(0)
            begins = np.bincount(bars, minlength=sheet.bars)[: sheet.bars].clip(0, 2) / 2
            yield _Form(sheet, keys.find_keys(sheet, [])[0], begins.astype(np.float32))


def _form_example(form: _Form, chance: random.Random | None = None) -> Example:
    sheet, bar_keys, begins = form
    if chance and chance.random() < 0.15:
        sheet = _bare(sheet)
    cuts = np.flatnonzero(begins == 1).tolist()
    if chance and chance.random() < 0.3 and len(cuts) > 4:  # a lead sheet of a few sections
        place = chance.randrange(min(3, len(cuts) - 3))
        first, after = cuts[place], chance.choice(cuts[place + 3 :])
        start, end = first * sheet.bar, after * sheet.bar
        melody, backing = (
            notes[(notes[:, START] >= start) & (notes[:, START] < end)] - (start, start, 0, 0)
            for notes in (sheet.melody, sheet.backing)
        )
        if len(melody):
            harmonies = [Harmony(at - start, chord) for at, chord in sheet.harmonies]
            sheet = LeadSheet(melody, harmonies, backing, sheet.bar, after - first)
            bar_keys, begins = bar_keys[first:after], begins[first:after]
    features = boundaries.bar_features(sheet, bar_keys, boundaries.likeness(sheet, bar_keys))
    return features, torch.from_numpy(begins)


def _form_loss(logits: Tensor, begins: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits[1:, 0], begins[1:])


def train_boundaries(data: Path) -> None:
    train = list(_forms(data, "train"))
    validation = [_form_example(form) for form in _forms(data, "validation")]
    network = boundaries.NETWORK
    fit(
        network,
        1,
        train,
        validation,
        _form_example,
        _form_loss,
        7,
        rate=2e-3,
        decay=0.1,
        dropout=0.1,
    )
