"""The view of a melody that every model takes: words on a grid of sixteenths in 4/4."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from topline.music.song import SIXTEENTH, Note, Song

BAR_SLOTS = 16
# A note that shares its sixteenth with a higher one is a word that no model has. Every note keeps
# this much probability for such a companion, spread evenly over all pitches and lengths.
_COMPANION = 1e-4


class Word(NamedTuple):
    start: int
    pitch: int
    length: int  # a length over one bar counts as one bar


Written = list[tuple[int, int, int]]  # a sampler's words; plain tuples are far quicker to make


def slot_of(ticks: int) -> int:
    return (ticks + SIXTEENTH // 2) // SIXTEENTH


def words_of(notes: Iterable[Note], slots: int) -> tuple[list[Word], list[Word]]:
    """The top line within `slots` sixteenths, without overlaps, and the notes that it hides."""
    line: list[Word] = []
    hidden: list[Word] = []
    rounded = [(min(slot_of(n.start), slots - 1), -n.pitch, slot_of(n.end)) for n in notes]
    for start, lowness, end in sorted(rounded):
        word = Word(start, -lowness, min(max(end - start, 1), BAR_SLOTS))
        if line and line[-1].start == start:
            hidden.append(word)
            continue
        if line and line[-1].start + line[-1].length > start:
            line[-1] = line[-1]._replace(length=start - line[-1].start)
        line.append(word)
    return line, hidden


def companion_nats(notes: int, hidden: int) -> float:
    """What it costs to say which of `notes` line notes hide others, and what those are."""
    return -notes * math.log1p(-_COMPANION) - hidden * math.log(_COMPANION / (128 * BAR_SLOTS))


def slots_in(song: Song) -> int:
    return song.ticks // SIXTEENTH
