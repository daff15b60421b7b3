"""What the model remembers of the song so far, and how each new note changes that.

This is the model's cache: allocated once for a batch, and written to once a note.
"""

from typing import Any, NamedTuple

import numpy as np

from topline.melody.kernel import inner, kernel
from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.whole_song import lags
from topline.melody.whole_song.habits import BREATH, HABITS, PARALLEL, USUAL, note_habits
from topline.melody.whole_song.manner import MANNER
from topline.melody.whole_song.sheet import LOOKAHEAD, SETTING, SLOT, Records, Sheet, record

RECALL = 384  # notes; counts and runs look no further back, so that time grows linearly
OPENING_PITCH = 70  # sounding; the first note is chosen as a leap from here
ECHOES = 12

NOTE = np.dtype(
    record("start", "pitch", "length", "root", "label")
    + record("gap", "rest", "step")  # since the note before: onset to onset, silence, scale steps
    # How many notes, up to the one before this, match the song's latest notes in each respect.
    + record("pitch_run", "step_run", "rhythm_run", "full_run")
)
PROGRESS = np.dtype(
    record("cursor", "notes", "onset", "pitch", kind=np.int32)  # the last two: the word under way
    + record("lowest", "highest", "phrase_start", "phrase_notes", kind=np.int32)
    + record("section", "section_notes", kind=np.int32)
    + record("height", kind=np.float32)  # the mean pitch so far
)

# Scale steps above a C, with a note off the scale counted as its neighbour; and back again. Both
# reach well past MIDI's ends, by wrapping round, so that any leap from any note can be looked up.
_DEGREES = np.roll(
    7 * np.arange(-24, 24)[:, None] + (0, 0, 1, 2, 2, 3, 3, 4, 4, 5, 6, 6), 24, 0
).ravel()
_PITCHES = np.roll(12 * np.arange(-24, 24)[:, None] + (0, 2, 4, 5, 7, 9, 11), 24, 0).ravel()


class Memory(NamedTuple):
    """Each array's first axis is the lane. A lane holds one song at a time."""

    slots: Records  # SLOT (lanes, slots)
    settings: Records  # SETTING (lanes,)
    manners: Records  # MANNER (lanes,); all zero where the model is told none
    habits: Any  # float32 (lanes, 2, HABITS): running means, and the notes that each counts
    notes: Records  # NOTE (lanes, slots); note 0 is a silent stand-in before the song
    progress: Records  # PROGRESS (lanes,)
    past: Any  # this and the next are described in `lags`
    matches: Any
    echoes: Any  # int32 (lanes, ECHOES): the lags that advise the word under way, or 0


def empty_memory(lanes: int, slots: int) -> Memory:
    room = slots + LOOKAHEAD
    halves = room // lags.LAG_STEP + 1
    return Memory(
        np.zeros((lanes, room), SLOT),
        np.zeros(lanes, SETTING),
        np.zeros(lanes, MANNER),
        np.zeros((lanes, 2, HABITS), np.float32),
        np.zeros((lanes, room), NOTE),
        np.zeros(lanes, PROGRESS),
        np.zeros((lanes, lags.LAG_STEP, lags.FACTS, halves), np.int16),
        np.zeros((lanes, lags.MATCHES, halves), np.float32),
        np.zeros((lanes, ECHOES), np.int32),
    )


def begin(memory: Memory, lane: int, sheet: Sheet, manner: Records = None) -> None:
    memory.slots[lane, : len(sheet.slots)].view(np.int16)[:] = sheet.slots.view(np.int16)
    memory.settings[lane] = sheet.setting
    memory.manners[lane] = 0 if manner is None else manner
    memory.habits[lane, 0], memory.habits[lane, 1] = USUAL, 0
    _forget(memory, lane)


@kernel
def _forget(memory: Memory, lane: int) -> None:
    manner, now, first = memory.manners[lane], memory.progress[lane], memory.notes[lane, 0]
    memory.matches[lane] = 0
    lags.lay_out(memory.past[lane], memory.slots[lane])
    first.start, first.pitch = -BAR_SLOTS, OPENING_PITCH - memory.slots[lane, 0].shift
    if manner.high:
        first.pitch = (manner.low + manner.high) // 2
    now.cursor = now.phrase_start = now.phrase_notes = now.section = now.section_notes = 0
    now.notes = 1
    now.lowest, now.highest, now.height = 255, -255, first.pitch


@inner
def degree(pitch: int) -> int:
    return _DEGREES[pitch]  # type: ignore[no-any-return]


@inner
def stepped(pitch: int, steps: int) -> int:
    return _PITCHES[degree(pitch) + steps]  # type: ignore[no-any-return]


@inner
def note_at(slots: Records, notes: Records, count: int, slot: int) -> int:
    """The index of the latest note to start at or before `slot`."""
    if slot < 0:
        return 0
    return count - 1 if slot >= notes[count - 1].start else int(slots[slot].note)


@inner
def sing(memory: Memory, lane: int, length: int) -> None:
    """Complete the word under way, and move the cursor to its end."""
    slots, notes, now = memory.slots[lane], memory.notes[lane], memory.progress[lane]
    last, note = notes[now.notes - 1], notes[now.notes]
    note.start, note.pitch, note.length = now.onset, now.pitch, length
    note.root, note.label = slots[now.onset].root, slots[now.onset].label
    note.gap = min(now.onset - last.start, 2 * BAR_SLOTS)
    note.rest = now.onset - last.start - last.length
    note.step = degree(now.pitch) - degree(last.pitch)
    for slot in range(max(last.start, 0), now.onset):
        slots[slot].note = now.notes - 1
        lags.remember(memory.past[lane], slot, last)
    if slots[now.onset].section_start != now.section:
        now.section, now.section_notes = slots[now.onset].section_start, 0
        memory.matches[lane, lags.IN_SECTION] = 0
    lags.compare(memory.past[lane], note, memory.matches[lane])
    runs = _extend_runs(notes, now.notes)
    here = slots[now.onset]
    before = notes[note_at(slots, notes, now.notes, now.onset - here.last_lag)]
    parallel = notes[note_at(slots, notes, now.notes, now.onset - PARALLEL)]
    note_habits(memory.habits[lane], note, last, here, before, parallel, *runs)
    now.height += (note.pitch - now.height) / now.notes
    now.lowest, now.highest = min(now.lowest, note.pitch), max(now.highest, note.pitch)
    if note.rest >= BREATH or note.gap >= 8:
        now.phrase_start, now.phrase_notes = note.start, 0
    now.phrase_notes += 1
    now.section_notes += 1
    now.notes += 1
    now.cursor = now.onset + length


@inner
def _extend_runs(notes: Records, latest: int) -> tuple[int, int]:
    """Returns the longest run of pitches, and of gaps, that has been sung before."""
    note, tune, rhythm = notes[latest], 0, 0
    for index in range(latest, max(latest - RECALL, 1), -1):
        other, after = notes[index - 1], notes[index]
        same_pitch, same_gap = other.pitch == note.pitch, other.gap == note.gap
        after.pitch_run = (other.pitch_run + 1) * same_pitch
        after.step_run = (other.step_run + 1) * (other.step == note.step)
        after.rhythm_run = (other.rhythm_run + 1) * same_gap
        after.full_run = (other.full_run * same_gap + 1) * same_pitch
        tune, rhythm = max(tune, after.pitch_run), max(rhythm, after.rhythm_run)
    oldest = notes[max(latest - RECALL, 1)]
    oldest.pitch_run = oldest.step_run = oldest.rhythm_run = oldest.full_run = 0
    return tune, rhythm
