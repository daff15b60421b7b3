"""What a player is told before choosing a word's onset, its pitch and its length.

Everything is relative: to the chord, the key, the last note or the melody. A player reads only the
tracks before its own, and what it has itself played so far.
"""

from typing import Any, NamedTuple

import numpy as np

from topline.melody.band.chart import (
    BASS,
    HIGHEST,
    LOWEST,
    VOICES,
    Chart,
    strike,
    voices_at,
)
from topline.melody.kernel import kernel
from topline.melody.sixteenths import BAR_SLOTS


class Choice(NamedTuple):
    options: int
    evidence: int  # facts about each option
    shown: int  # how many of those the hidden layer sees, as well as weighs
    views: tuple[int, ...]  # ways of naming an option, and how many names each has


ONSET, NOTE, HOLD = range(3)
PASS = BAR_SLOTS + 1  # the onset option that plays nothing for a bar; the others are gaps in slots
PITCHES = HIGHEST - LOWEST + 1
CHOICES = (
    Choice(PASS + 1, 10, 10, (PASS + 1, BAR_SLOTS + 2)),
    Choice(PITCHES, 18, 1, (25, 12, 12, 50, 50, 38)),
    Choice(BAR_SLOTS, 11, 11, (BAR_SLOTS, BAR_SLOTS)),
)
# A cursor: the player's place and last word, and the pitch round which it plays.
TRACK, SLOT, EARLIER_SLOT, GAP, LAST_PITCH, STEP, LAST_HELD, CENTRE = range(8)
TAGS = (4, 7, 32, 9, 64, 13, 12, 17, 17, VOICES + 1, 13, 25, 17, 18, 26, 13, 13)  # values of each


class Cues(NamedTuple):
    """Each array has a row for each choice to be made."""

    tags: Any  # (len(TAGS),)
    evidence: Any  # (evidence, options), in eighths from 0 to 1
    views: Any  # (views, options)
    closed: Any  # (options,): 1 where an option may not be taken

    def first(self, rows: int) -> "Cues":
        return Cues(*(array[:rows] for array in self))


def empty_cues(choice: Choice, rows: int) -> Cues:
    return Cues(
        np.zeros((rows, len(TAGS)), np.int32),
        np.zeros((rows, choice.evidence, choice.options), np.float32),
        np.zeros((rows, len(choice.views), choice.options), np.uint8),
        np.zeros((rows, choice.options), np.float32),
    )


def new_cursors(tracks: Any, registers: Any) -> Any:
    cursors = np.zeros((len(registers), 8), np.int64)
    cursors[:, TRACK], cursors[:, CENTRE] = tracks, np.rint(60 + 12 * registers)
    cursors[:, SLOT] = cursors[:, EARLIER_SLOT] = -1
    return cursors


@kernel
def take(choice: int, option: int, chart: Chart, row: int, cursor: Any) -> None:
    if choice == ONSET:
        if option and voices_at(chart, row, cursor[TRACK], cursor[SLOT]):
            cursor[EARLIER_SLOT] = cursor[SLOT]
        cursor[SLOT] += min(option, BAR_SLOTS)
        cursor[GAP] = option
    elif choice == NOTE:
        cursor[STEP] = LOWEST + option - cursor[LAST_PITCH] if cursor[LAST_PITCH] else 0
        cursor[LAST_PITCH] = LOWEST + option
    else:
        cursor[LAST_HELD] = option + 1
        strike(chart, row, cursor[TRACK], cursor[SLOT], cursor[LAST_PITCH], option + 1)


@kernel
def has(classes: int, pitch: int) -> int:
    """1 if the pitch's class is in the set."""
    return classes >> pitch % 12 & 1


@kernel
def rubbing(classes: int) -> int:
    """The pitch classes that lie a semitone from any of these."""
    return (classes << 1 | classes >> 11 | classes >> 1 | classes << 11) & 0xFFF


@kernel
def within(value: int, reach: int) -> int:
    """From 0 to twice the reach."""
    return min(max(value, -reach), reach) + reach


@kernel
def played_before(chart: Chart, row: int, track: int, slot: int) -> int:
    """The pitch classes that the players before this one are sounding."""
    classes = 0
    for other in range(BASS, track):
        classes |= chart.sounding[row, other, slot]
    return classes
