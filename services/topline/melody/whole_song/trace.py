"""Walking through a finished song: the cues before each choice, and the choice that was made."""

from typing import Any, NamedTuple

import numpy as np

from topline.melody.kernel import inner, kernel
from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.whole_song.cues import CHOICES, FAR, LATER, LEAP, Cues, empty_cues
from topline.melody.whole_song.cues.length import cue_length
from topline.melody.whole_song.cues.onset import cue_onset
from topline.melody.whole_song.cues.pitch import cue_pitch
from topline.melody.whole_song.manner import manner_of
from topline.melody.whole_song.memory import Memory, begin, empty_memory, sing
from topline.melody.whole_song.sheet import Records, Sheet

NO_CHOICE = -100  # the pitch and length of a step without a note; torch's losses skip it


class Trace(NamedTuple):
    """One row for each step: a note, or up to a bar without one."""

    cues: tuple[Cues, ...]  # onset, pitch, length
    chosen: Any  # (steps, 3)
    cursors: Any  # (steps,): the slot at which each step begins


def trace(sheet: Sheet, manner: Records = None) -> Trace:
    length = int(sheet.setting["slots"])
    memory = empty_memory(1, length)
    begin(memory, 0, sheet, manner)
    sections = len(np.unique(sheet.slots["section_start"]))
    most = int(np.count_nonzero(sheet.slots["given_length"])) + length // BAR_SLOTS + sections
    cues = [empty_cues(choice, most) for choice in CHOICES]
    chosen, cursors = np.full((most, 3), NO_CHOICE), np.zeros(most, np.int64)
    steps = _walk(memory, cues[0], cues[1], cues[2], chosen, cursors)
    kept = tuple(Cues(*(array[:steps] for array in arrays)) for arrays in cues)
    return Trace(kept, chosen[:steps], cursors[:steps])


def measured_manner(sheet: Sheet) -> Records:
    """The manner of the sheet's given notes, of which there must be some."""
    memory = empty_memory(1, int(sheet.setting["slots"]))
    begin(memory, 0, sheet)
    _sing_given(memory)
    return manner_of(sheet, memory.habits[0, 0])


@kernel
def _sing_given(memory: Memory) -> None:
    now = memory.progress[0]
    for onset in range(memory.settings[0].slots):
        given = memory.slots[0, onset]
        if given.given_length:
            now.onset, now.pitch = onset, given.given_pitch
            sing(memory, 0, given.given_length)


@inner
def next_given(slots: Records, cursor: int, reach: int) -> int:
    """The onset option of the next given note, or LATER."""
    for wait in range(reach):
        if slots[cursor + wait].given_length:
            return wait
    return LATER


@inner
def pitch_option(pitch: int, last: int) -> int:
    return pitch - last + LEAP if abs(pitch - last) <= LEAP else FAR


@kernel
def _walk(
    memory: Memory, onsets: Cues, pitches: Cues, lengths: Cues, chosen: Any, cursors: Any
) -> int:
    slots, now, step = memory.slots[0], memory.progress[0], 0
    while now.cursor < memory.settings[0].slots:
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
