"""From songs to songs with a band: the shipped model, loaded and ready."""

import zlib
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from topline.melody.band.card import shipped_band
from topline.melody.band.chart import (
    BASS,
    MELODY,
    PLAYERS,
    Chart,
    Passage,
    chart_of,
    enter,
    joined,
    notes_in,
    passages,
    silence,
)
from topline.melody.band.manner import borrowed, role_of
from topline.melody.band.sampler import Sampler, Temperatures
from topline.melody.whole_song.layers import Weights
from topline.music.arrange.stored import checksums, outside, unarranged_bars
from topline.music.song import SIXTEENTH, Band, Note, Song

AS_LEARNT = (1.0, 1.0, 1.0)
# Chosen on validation songs: the rhythm is then as steady as people's, and no more notes clash.
TEMPERATURES = (0.9, 0.8, 0.9)
_BATCH = 48  # songs; more would fall out of the processor's cache


class _Task(NamedTuple):
    song: Song
    seed: int
    bars: set[int]  # to be written
    cut: list[Passage]  # those that hold any of `bars`


class Arranger:
    def __init__(
        self, weights: Weights, name: str, temperatures: Temperatures, apart: bool = False
    ) -> None:
        """`apart`, each track is written to the chords alone."""
        self._name, self._apart = name, apart
        self._sampler, self._lenders = Sampler(weights, temperatures), weights["lenders"]

    def arrange(
        self, orders: Sequence[tuple[Song, int]], pause: Callable[[], None] = lambda: None
    ) -> list[Song]:
        """Give each song a band from its seed. A band from that seed stays wherever it fits."""
        songs = []
        for first in range(0, len(orders), _BATCH):
            tasks = [_task(song, seed) for song, seed in orders[first : first + _BATCH]]
            bands = iter(self._bands([task for task in tasks if task.bars], pause))
            songs += [replace(t.song, band=next(bands)) if t.bars else t.song for t in tasks]
        return songs

    def _bands(self, tasks: list[_Task], pause: Callable[[], None]) -> list[Band]:
        if not tasks:
            return []
        chart = joined([chart_of(task.song, task.cut) for task in tasks])
        edges = np.cumsum([0] + [len(task.cut) for task in tasks])
        own = [chart.rows(slice(*edge)) for edge in pairwise(edges)]
        manners = np.concatenate(
            [borrowed(self._lenders, t.song.tempo, t.seed)[[*map(role_of, t.cut)]] for t in tasks]
        )
        seeds = np.array([_seed_of(passage, t.seed) for t in tasks for passage in t.cut])
        tracks = []
        for player, track in enumerate(PLAYERS):
            for row in range(len(seeds)) if self._apart else ():
                silence(chart, row, MELODY, track)
            self._sampler.write(chart, track, manners[:, player], seeds, pause)
            tracks.append([_settled(*both, track) for both in zip(tasks, own, strict=True)])
        return [
            Band(
                model=self._name,
                seed=task.seed,
                written_for=checksums(task.song),
                bass=bass,
                keys=keys,
                counter=counter,
            )
            for task, bass, keys, counter in zip(tasks, *tracks, strict=True)
        ]


@cache
def shipped_arranger() -> Arranger:
    card, weights = shipped_band()
    return Arranger(weights, card.reference, TEMPERATURES)


def _task(song: Song, seed: int) -> _Task:
    stays = song.band and song.band.seed == seed
    bars = unarranged_bars(song) if stays else set(range(song.bars))
    slots = song.bar_ticks // SIXTEENTH
    cut = [
        passage
        for passage in passages(song)
        if not bars.isdisjoint(range(passage.start // slots, passage.end // slots))
    ]
    return _Task(song, seed, bars, cut)


def _seed_of(passage: Passage, seed: int) -> int:
    """Sections with one label share it, and so their material."""
    return seed ^ zlib.crc32(f"{passage.section.label} {passage.offset}".encode()) << 21


def _settled(task: _Task, chart: Chart, track: int) -> list[Note]:
    """The new notes, among those that stay. The chart then shows the same to later players."""
    song, notes = task.song, notes_in(chart, task.cut, track)
    if not song.band or len(task.bars) == song.bars:
        return notes
    new = [note for note in notes if note.start // song.bar_ticks in task.bars]
    if track == BASS:
        new = outside(song, set(range(song.bars)) - task.bars, new, song.ticks)
    kept = outside(song, task.bars, song.band.tracks[PLAYERS.index(track)], song.ticks)
    notes = sorted(kept + new, key=lambda note: (note.start, note.pitch))
    enter(chart, task.cut, track, notes)
    return notes
