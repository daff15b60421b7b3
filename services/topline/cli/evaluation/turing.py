"""The machine Turing test: human songs against rewrites of them over the same chords and form."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from topline.cli.evaluation.judges import (
    ON_STATISTICS,
    Verdict,
    as_tokens,
    cross_validated,
    neural_judge,
    verdict,
)
from topline.melody.composing import fulfil
from topline.melody.models import MelodyModel
from topline.music.metrics import phrase_statistics, phrases, song_statistics
from topline.music.request import Rewrite
from topline.music.song import Song

TAKES = 3  # rewrites of each song


def rewrites(model: MelodyModel, songs: Sequence[Song], seed: int) -> list[Song]:
    """TAKES rounds of all the songs, with default settings and the human notes removed first."""
    bare = [replace(song, melody=[]) for song in songs] * TAKES
    return fulfil(model, [(Rewrite(seed=seed + place), song) for place, song in enumerate(bare)])


def turing_test(human: Sequence[Song], rewritten: Sequence[Song]) -> dict[str, dict[str, Verdict]]:
    """For phrases and for whole songs, each judge's AUC. At 0.5 it cannot tell them apart."""
    songs = [*human, *rewritten]
    source, machine = np.arange(len(songs)) % len(human), np.arange(len(songs)) >= len(human)
    heard = [phrases(song) for song in songs]
    owner = np.repeat(np.arange(len(songs)), [len(own) for own in heard])
    verdicts: dict[str, dict[str, Verdict]] = {}
    for level, statistics, which in (
        ("phrases", [row for song in songs for row in phrase_statistics(song)], owner),
        ("songs", [song_statistics(song) for song in songs], np.arange(len(songs))),
    ):
        table = np.array([list(figures.values()) for figures in statistics])
        truth = machine[which], source[which]
        verdicts[level] = {
            name: verdict(cross_validated(judge, table, *truth), *truth)
            for name, judge in ON_STATISTICS.items()
        }
    tokens = as_tokens([phrase for own in heard for phrase in own])
    scores = cross_validated(neural_judge, tokens, machine[owner], source[owner])
    verdicts["phrases"]["neural"] = verdict(scores, machine[owner], source[owner])
    # A song's score is the mean of its phrases'.
    judged = np.unique(owner)
    by_song = np.bincount(owner, scores)[judged] / np.bincount(owner)[judged]
    verdicts["songs"]["neural"] = verdict(by_song, machine[judged], source[judged])
    return verdicts
