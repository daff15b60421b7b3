"""The likelihood of a song's words under the network."""

import math

import numpy as np
from numpy.typing import NDArray

from topline.melody.sixteenths import Word
from topline.melody.whole_song.cues import FAR
from topline.melody.whole_song.sheet import sheet_of
from topline.melody.whole_song.stepper import Stepper
from topline.melody.whole_song.trace import NO_CHOICE, trace
from topline.music.song import Song


def section_nats(stepper: Stepper, song: Song, line: list[Word]) -> NDArray[np.float64]:
    """Nats for each section: its notes, and the absence of any others."""
    sheet = sheet_of(song, line)
    steps = trace(sheet)
    nats = (steps.chosen[:, 1] == FAR) * math.log(128)  # FAR is shared evenly among all pitches
    for logits, chosen in zip(stepper.song_logits(steps.cues), steps.chosen.T, strict=True):
        made = np.flatnonzero(chosen != NO_CHOICE)
        logits -= logits.max(1, keepdims=True)
        nats[made] += np.log(np.exp(logits[made]).sum(1)) - logits[made, chosen[made]]
    starts = np.unique(sheet.slots["section_start"])
    sections = starts.searchsorted(steps.cursors, side="right") - 1
    return np.bincount(sections, nats, minlength=len(starts)).astype(np.float64)
