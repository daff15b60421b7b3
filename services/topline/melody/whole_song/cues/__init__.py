"""What the network is told before each choice. Training, scoring and sampling share this code.

A cue never looks at a given note ahead of the cursor, so nothing leaks from the answer.
In the loops over recalled notes, counts are cast to float32, or Numba would add them in float64.
"""

from typing import Any, NamedTuple

import numpy as np

from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.whole_song.echoes import TRAITS
from topline.melody.whole_song.habits import HABITS
from topline.melody.whole_song.memory import ECHOES

LATER = BAR_SLOTS  # the onset choice "none within a bar, or before the section ends"
LEAP = 23  # semitones either way that the pitch choice covers
FAR = 2 * LEAP + 1  # the pitch choice "any other pitch"
PLAIN_GAUGES = 12  # after these come two for each habit: what it has been, and its aim
GAUGES = PLAIN_GAUGES + 2 * HABITS


class Choice(NamedTuple):
    """The sizes of one of a word's three choices."""

    options: int
    period: int  # options this far apart share a pitch class or a place in the bar
    tags: int
    tag_values: int  # of all tags together
    suggestions: int  # from each echo
    features: int  # of each option
    commonest: int  # where the few options that are mostly chosen begin

    @property
    def evidence(self) -> int:
        return self.suggestions + self.features


ONSET_CHOICE = Choice(LATER + 1, BAR_SLOTS, 29, 388, 2, 6, 0)
PITCH_CHOICE = Choice(FAR + 1, 12, 25, 368, 3, 17, LEAP - 2)
LENGTH_CHOICE = Choice(BAR_SLOTS, BAR_SLOTS, 20, 272, 2, 6, 0)
CHOICES = (ONSET_CHOICE, PITCH_CHOICE, LENGTH_CHOICE)


class Cues(NamedTuple):
    """One row for each choice to make, as NumPy arrays or as tensors."""

    tags: Any  # (rows, tags): categories, each in its own span of one embedding table
    gauges: Any  # (rows, GAUGES): the song's habits
    traits: Any  # (rows, ECHOES, TRAITS)
    suggested: Any  # (rows, suggestions, ECHOES): an option, or `options` for none
    features: Any  # (rows, features, options)
    phase: Any  # (rows,): the pitch class or place in the bar of option 0
    situation: Any  # (rows,): 0 in new material, 1 while repeating, 2 after straying from a repeat
    reach: Any  # (rows,): options from here on are impossible, save the last


def empty_cues(choice: Choice, rows: int) -> Cues:
    return Cues(
        np.zeros((rows, choice.tags), np.int64),
        np.zeros((rows, GAUGES), np.float32),
        np.zeros((rows, ECHOES, TRAITS), np.float32),
        np.zeros((rows, choice.suggestions, ECHOES), np.int64),
        np.zeros((rows, choice.features, choice.options), np.float32),
        np.zeros(rows, np.int64),
        np.zeros(rows, np.int64),
        np.full(rows, choice.options, np.int64),
    )
