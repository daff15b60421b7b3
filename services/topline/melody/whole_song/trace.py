"""Walking through a finished song: the cues before each choice, and the choice that was made."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.whole_song.cues import (
    CHOICES,
    FAR,
    LATER,
    LEAP,
    Cues,
    cue_length,
    cue_onset,
    cue_pitch,
    empty_cues,
)
from topline.melody.whole_song.memory import Memory, begin, empty_memory, sing
from topline.melody.whole_song.sheet import Records, Sheet

NO_CHOICE = -100  # the pitch and length of a step without a note; torch's losses skip it


class Trace(NamedTuple):
    """One row for each step: a note, or up to a bar without one."""

    cues: tuple[Cues, ...]  # onset, pitch, length
    chosen: Any  # (steps, 3)
    cursors: Any  # (steps,): the slot at which each step begins


def trace(sheet: Sheet) -> Trace:
    length = int(sheet.wish["slots"])
    memory = empty_memory(1, length)
    begin(memory, 0, sheet)
    sections = len(np.unique(sheet.slots["section_start"]))
    most = np.count_nonzero(sheet.slots["given_length"]) + length // BAR_SLOTS + sections
    cues = [empty_cues(choice, most) for choice in CHOICES]
    chosen, cursors = np.full((most, 3), NO_CHOICE), np.zeros(most, np.int64)
    steps = _walk(memory, *cues, chosen, cursors)
    kept = tuple(Cues(*(array[:steps] for array in arrays)) for arrays in cues)
    return Trace(kept, chosen[:steps], cursors[:steps])


@njit(cache=True)
def next_given(slots: Records, cursor: int, reach: int) -> int:
    """The onset option of the next given note, or LATER."""
    for wait in range(reach):
        if slots[cursor + wait].given_length:
            return wait
    return LATER


@njit(cache=True)
def pitch_option(pitch: int, last: int) -> int:
    return pitch - last + LEAP if abs(pitch - last) <= LEAP else FAR


@njit(cache=True)
def _walk(
    memory: Memory, onsets: Cues, pitches: Cues, lengths: Cues, chosen: Any, cursors: Any
) -> int:
    slots, now, step = memory.slots[0], memory.progress[0], 0
    while now.cursor < memory.wishes[0].slots:
        cursors[step] = now.cursor
        cue_onset(memory, 0, onsets, step)
        chosen[step, 0] = wait = next_given(slots, now.cursor, onsets.reach[step])
        if wait == LATER:
            now.cursor += onsets.reach[step]
        else:
            now.onset = now.cursor + wait
            given = slots[now.onset]
            cue_pitch(memory, 0, pitches, step)
            chosen[step, 1] = pitch_option(given.given_pitch, memory.notes[0, now.notes - 1].pitch)
            now.pitch = given.given_pitch
            cue_length(memory, 0, lengths, step)
            chosen[step, 2] = given.given_length - 1
            sing(memory, 0, given.given_length)
        step += 1
    return step
