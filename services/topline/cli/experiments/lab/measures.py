"""What the experiments measure. Each estimate resamples songs, with their versions together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from topline.cli.experiments.lab.estimates import Estimate, percent, ratio
from topline.cli.experiments.lab.samples import Versions
from topline.melody.models import MelodyModel
from topline.melody.word_lstm.conditions import Pair, conditions
from topline.music.chord import parse_chord
from topline.music.guard import COPY_RUN, SHORTEST_RUN, CopyIndex
from topline.music.metrics import NoteTable, between, likeness, note_table
from topline.music.song import SIXTEENTH, Song, single_line

Measures = dict[str, Estimate]
_WHITE_KEYS = (0, 2, 4, 5, 7, 9, 11)
IN_SCALE, ON_CHORD, BEYOND_CHANCE = "In scale, %", "On the chord, %", "Beyond chance, points"
QUOTED, COPIED = (f"In a copy of {run} notes, %" for run in (SHORTEST_RUN, COPY_RUN))
NATS, DENSITY = "Nats a note", "Notes a bar"


def totals(count: Callable[[Song], Sequence[float]], versions: Versions) -> NDArray[np.float64]:
    """(things counted, songs), summed over each song's versions."""
    return np.array([np.sum([count(song) for song in own], 0) for own in versions], float).T


def likelihood(model: MelodyModel, songs: Sequence[Song]) -> Measures:
    notes, nats, *_ = np.array([model.score(song) for song in songs]).T
    return {NATS: ratio(nats, notes)}


def density(versions: Versions) -> Measures:
    """Falling silent is a way round any penalty on notes."""
    notes, bars = totals(lambda song: (len(single_line(song.melody)), song.bars), versions)
    return {DENSITY: ratio(notes, bars)}


def tuning(versions: Versions) -> Measures:
    """Chance is the share on the chord if each note fell under any of its song's chords."""

    def count(song: Song) -> Sequence[float]:
        notes, held = note_table(song), np.zeros(12)
        for span in song.chords:
            held[list(parse_chord(span.symbol).tones)] += span.duration
        by_chance = held[notes["pitch"] % 12].sum() / sum(span.duration for span in song.chords)
        in_scale = np.isin(notes["degree"], _WHITE_KEYS).sum()
        return len(notes), in_scale, notes["on_chord"].sum(), by_chance

    notes, in_scale, on_chord, by_chance = totals(count, versions)
    return {
        IN_SCALE: percent(in_scale, notes),
        ON_CHORD: percent(on_chord, notes),
        BEYOND_CHANCE: percent(on_chord - by_chance, notes),
    }


def copying(versions: Versions, index: CopyIndex) -> Measures:
    """The share of notes within a run that a training song has too, as the copy guard sees it."""

    def count(song: Song) -> Sequence[float]:
        matches = index.matches(single_line(song.melody))
        return len(matches), _covered(matches, SHORTEST_RUN), _covered(matches, COPY_RUN)

    notes, quoted, copied = totals(count, versions)
    return {QUOTED: percent(quoted, notes), COPIED: percent(copied, notes)}


def _covered(matches: NDArray[np.int64], least: int) -> int:
    ends = np.flatnonzero(matches >= least)
    return len({note for end in ends for note in range(end - matches[end] + 1, end + 1)})


def sameness_of_takes(versions: Versions) -> Estimate:
    """The share of notes, by onset and pitch, that two versions of a song have in common."""
    pairs = (combinations(map(note_table, own), 2) for own in versions)
    return percent([_mean_likeness(own) for own in pairs])


def sameness_across_songs(songs: Sequence[Song]) -> Estimate:
    """The same, between two bars of different songs that have the same chords and part."""
    under: defaultdict[tuple[int, Pair], dict[int, NoteTable]] = defaultdict(dict)
    for place, song in enumerate(songs):
        notes = note_table(song)
        for c in conditions(song):
            window = between(notes, c.start * SIXTEENTH, (c.start + c.slots) * SIXTEENTH)
            under[c.part, c.pair].setdefault(place, window)
    amounts, counts = np.zeros((2, len(songs)))
    for windows in under.values():
        for (one, first), (other, second) in combinations(windows.items(), 2):
            amounts[[one, other]] += _mean_likeness([(first, second)])
            counts[[one, other]] += 1
    return percent(amounts, counts)


def _mean_likeness(pairs: Iterable[tuple[NoteTable, NoteTable]]) -> float:
    return float(np.mean([likeness(*pair)["same notes"] for pair in pairs]))
