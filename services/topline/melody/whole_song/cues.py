"""What the network is told before each choice. Training, scoring and sampling share this code.

A cue never looks at a given note ahead of the cursor, so nothing leaks from the answer.
"""

from typing import Any, NamedTuple

import numpy as np

from topline.melody.kernel import kernel
from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.whole_song.echoes import SQUASH, TRAITS, choose_echoes, describe_echoes
from topline.melody.whole_song.habits import HABITS, SPREAD, USUAL
from topline.melody.whole_song.memory import ECHOES, LAG_STEP, RECALL, RUN, Memory, note_at, stepped

LATER = BAR_SLOTS  # the onset choice "none within a bar, or before the section ends"
LEAP = 23  # semitones either way that the pitch choice covers
FAR = 2 * LEAP + 1  # the pitch choice "any other pitch"
GAUGES = 12 + 2 * HABITS


class Choice(NamedTuple):
    """The sizes of one of a word's three choices."""

    options: int
    period: int  # options this far apart share a pitch class or a place in the bar
    tags: int
    tag_values: int  # of all tags together
    suggestions: int  # from each echo
    features: int  # of each option
    commonest: int  # where the few options that are mostly chosen begin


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


@kernel
def _tag(tags: Any, at: int, offset: int, fields: Any) -> tuple[int, int]:
    """Write (value, number of values) pairs from place `at` on; values are clipped to fit."""
    for value, size in fields:
        tags[at] = offset + min(max(value, 0), size - 1)
        at, offset = at + 1, offset + size
    return at, offset


@kernel
def _describe_place(memory: Memory, lane: int, slot: int, cues: Cues, row: int) -> tuple[int, int]:
    """What all three choices are told: 14 tags, the gauges and the echoes."""
    setting, manner, now = memory.settings[lane], memory.manners[lane], memory.progress[lane]
    here, last = memory.slots[lane, slot], memory.notes[lane, now.notes - 1]
    started, told = now.notes > 1, manner.high > 0
    gauges = (
        np.log2(setting.tempo / 80),
        (last.pitch - now.height) / 8,
        started * (now.highest - last.pitch) / 12,
        started * (last.pitch - now.lowest) / 12,
        (now.height + here.shift - 71) / 8,
        SQUASH[min(now.notes, 512)] - 1.0,
        SQUASH[min(now.phrase_notes, 64)] - 0.5,
        min(slot - now.phrase_start, 64) / 32,
        1.0 * told,
        told * (manner.density - 5.5) / 2,
        told * (manner.heights[here.part] - last.pitch) / 6,
        told * started * (manner.high - now.highest) / 8,
    )
    for place, gauge in enumerate(gauges):
        cues.gauges[row, place] = gauge
    for habit in range(HABITS):
        so_far, aim = memory.habits[lane, 0, habit], manner.habits[habit]
        cues.gauges[row, 12 + 2 * habit] = (so_far - USUAL[habit]) / SPREAD[habit]
        cues.gauges[row, 13 + 2 * habit] = told * (aim - USUAL[habit]) / SPREAD[habit]
    describe_echoes(memory, lane, slot, cues.traits[row])
    bar = (slot - here.section_start) // BAR_SLOTS
    return _tag(cues.tags[row], 0, 0, (
        (slot % BAR_SLOTS, 16),
        (bar % 8, 8),
        ((here.section_end - slot - 1) // 4, 18),
        ((here.sung_end - slot + 15) // BAR_SLOTS, 6),
        (here.part + 0, 7),
        (here.next_part * (here.section_end - slot <= 2 * BAR_SLOTS), 8),
        (3 * min(here.heard, 3) + min(here.to_come, 2), 12),
        (2 * setting.dialect + setting.minor, 16),
        (here.root + 0, 13),
        (here.colour + 0, 8),
        ((here.chord_left + 1) // 2, 10),
        (memory.slots[lane, slot + here.chord_left].root + 0, 13),
        (last.pitch % 12 + 12 * (1 - started), 13),
        (last.length + 0, 17),
    ))  # fmt: skip


@kernel
def _squash(features: Any, rows: int) -> None:
    for feature in range(rows):
        for option in range(features.shape[1]):
            features[feature, option] = SQUASH[min(int(features[feature, option]), RECALL)]


@kernel
def cue_onset(memory: Memory, lane: int, cues: Cues, row: int) -> None:
    """Option n starts a note n sixteenths after the cursor. The LSTM reads these cues too."""
    slots, notes = memory.slots[lane], memory.notes[lane]
    manner, now = memory.manners[lane], memory.progress[lane]
    cursor, count = now.cursor, now.notes
    here, last, before = slots[cursor], notes[count - 1], notes[max(count - 2, 0)]
    reach = min(LATER, here.section_end - cursor)
    cues.phase[row], cues.reach[row] = cursor % BAR_SLOTS, reach
    choose_echoes(memory, lane)
    lag = memory.echoes[lane, 0]
    strayed = now.section == here.section_start and not memory.matches[lane, lag // LAG_STEP, RUN]
    cues.situation[row] = (lag > 0) * (1 + strayed)
    at, offset = _describe_place(memory, lane, cursor, cues, row)
    waited, sounding = cursor - last.start - last.length, last.pitch + here.shift
    _tag(cues.tags[row], at, offset, (
        (last.start % BAR_SLOTS, 16),
        (last.gap + 0, 18),
        (last.rest + 0, 10),
        (last.pitch - before.pitch + 13, 27),
        ((last.pitch - last.root) % 12 + 12 * (last.root == 12), 24),
        ((sounding - 48) // 3, 16),
        ((waited + 7) // 8, 8),
        ((here.section_end - here.section_start) // BAR_SLOTS, 17),
        (slots[cursor + 8].root + 0, 13),
        (slots[cursor + 16].root + 0, 13),
        (slots[cursor + 32].root + 0, 13),
        ((manner.high > 0) * (1 + (manner.high - last.pitch) // 2), 12),
        ((manner.high > 0) * (1 + (last.pitch - manner.low) // 2), 12),
        (int(manner.density), 12),
        (memory.settings[lane].tempo // 10 - 4, 12),
    ))  # fmt: skip

    traits, suggested = cues.traits[row], cues.suggested[row]
    suggested[:] = LATER + 1
    for echo, lag in enumerate(memory.echoes[lane]):
        if not lag:
            continue
        held = note_at(slots, notes, count, cursor - lag - 1)
        for ahead in range(2):  # the echo's next note, and the one after
            index = held + 1 + ahead
            wait = notes[index].start + lag - cursor if index < count else LATER
            suggested[ahead, echo] = wait if wait < reach else LATER
        other = notes[held]
        traits[echo, 20] = other.start + other.length == cursor - lag
        traits[echo, 21] = other.start + other.length > cursor - lag
        traits[echo, 22] = SQUASH[suggested[0, echo]]
        traits[echo, 23] = other.pitch == last.pitch

    features = cues.features[row]
    features[:] = 0
    for index in range(max(count - RECALL, 2), count):
        note, previous = notes[index], notes[index - 1]
        by_gap, by_place = note.gap + last.start - cursor, (note.start - cursor) % BAR_SLOTS
        by_rest = min(note.rest, LATER)
        if by_gap >= 0:
            by_gap = by_gap if by_gap < reach else LATER
            features[0, by_gap] = max(features[0, by_gap], note.full_run)
            features[1, by_gap] = max(features[1, by_gap], note.rhythm_run)
            features[2, by_gap] += (previous.start - last.start) % BAR_SLOTS == 0
        features[3, by_place] += 1
        features[4, by_place] += (note.start - cursor - by_place) % 32 == 0 and (
            note.label == here.label
        )
        features[5, by_rest] += previous.length == last.length
    _squash(features, 6)


@kernel
def cue_pitch(memory: Memory, lane: int, cues: Cues, row: int) -> None:
    """Option n leaps by n - LEAP semitones."""
    slots, notes = memory.slots[lane], memory.notes[lane]
    manner, now = memory.manners[lane], memory.progress[lane]
    onset, count = now.onset, now.notes
    here, last, before = slots[onset], notes[count - 1], notes[max(count - 2, 0)]
    lowest = last.pitch - LEAP
    cues.phase[row] = lowest % 12
    at, offset = _describe_place(memory, lane, onset, cues, row)
    _tag(cues.tags[row], at, offset, (
        (onset - last.start, 18),
        (onset - last.start - last.length, 10),
        (last.pitch - before.pitch + 13, 27),
        (before.pitch % 12, 12),
        (notes[max(count - 3, 0)].pitch - last.pitch + 13, 27),
        ((last.pitch - here.root) % 12 + 12 * (here.root == 12), 24),
        (here.bass + 0, 13),
        (slots[onset + 2].root + 0, 13),
        (8 * (last.start < here.section_start) + here.part, 16),
        ((manner.high > 0) * (1 + manner.high - last.pitch), 20),
        ((manner.high > 0) * (1 + last.pitch - manner.low), 20),
    ))  # fmt: skip

    traits, suggested = cues.traits[row], cues.suggested[row]
    suggested[:] = FAR + 1
    for echo, lag in enumerate(memory.echoes[lane]):
        if not lag:
            continue
        then = onset - lag
        index = note_at(slots, notes, count, then)
        if notes[index].start != then:  # the same note may have come a sixteenth later
            index = note_at(slots, notes, count, then + 1)
        if not index:
            continue
        other, previous = notes[index], note_at(slots, notes, count, last.start - lag)
        in_turn = notes[min(previous + 1, count - 1)]
        for kind, pitch in enumerate(
            (np.int64(other.pitch), stepped(last.pitch, other.step), np.int64(in_turn.pitch))
        ):
            if 0 <= pitch - lowest < FAR:
                suggested[kind, echo] = pitch - lowest
        traits[echo, 20] = other.start == then
        traits[echo, 21] = other.gap == min(onset - last.start, 2 * BAR_SLOTS)
        traits[echo, 22] = notes[index - 1].pitch == last.pitch
        traits[echo, 23] = here.tones >> other.pitch % 12 & 1

    features = cues.features[row]
    features[:] = 0
    gap = min(onset - last.start, 2 * BAR_SLOTS)
    for index in range(max(count - RECALL, 1), count):
        note = notes[index]
        option, by_step = note.pitch - lowest, stepped(last.pitch, note.step) - lowest
        if 0 <= option < FAR:
            features[0, option] = max(features[0, option], note.full_run * (note.gap == gap))
            features[1, option] = max(features[1, option], note.pitch_run)
            features[2, option] += note.pitch_run > 0
            features[3, option] += 1
            features[4, option] += count - index <= 16
            features[5, option] += note.root == here.root
            features[6, option] += note.label == here.label
        if 0 <= by_step < FAR:
            features[7, by_step] = max(features[7, by_step], note.step_run)
    _squash(features, 8)
    coming, told = slots[onset + here.chord_left].tones, manner.high > 0
    for option in range(FAR):
        pitch = lowest + option
        features[8, option] = here.tones >> pitch % 12 & 1
        features[9, option] = coming >> pitch % 12 & 1
        features[10, option] = min((pitch - now.height) ** 2 / 128, 6)
        features[11, option] = (count > 1) * min(max(pitch - now.highest, 0), 12) / 6
        features[12, option] = (count > 1) * min(max(now.lowest - pitch, 0), 12) / 6
        features[13, option] = told and not manner.low <= pitch <= manner.high
        features[14, option] = told * min((pitch - manner.heights[here.part]) ** 2 / 64, 6)
        features[15, option] = told * (manner.classes[pitch % 12] - 1.0)
        features[16, option] = pitch % 12 == here.root


@kernel
def cue_length(memory: Memory, lane: int, cues: Cues, row: int) -> None:
    """Option n lasts n + 1 sixteenths."""
    slots, notes, now = memory.slots[lane], memory.notes[lane], memory.progress[lane]
    onset, count = now.onset, now.notes
    here, last = slots[onset], notes[count - 1]
    cues.phase[row] = onset % BAR_SLOTS
    at, offset = _describe_place(memory, lane, onset, cues, row)
    _tag(cues.tags[row], at, offset, (
        (onset - last.start, 18),
        (onset - last.start - last.length, 10),
        (now.pitch - last.pitch + 13, 27),
        (now.pitch % 12, 12),
        ((now.pitch - here.root) % 12 + 12 * (here.root == 12), 24),
        (
            (here.tones >> now.pitch % 12 & 1)
            + 2 * (slots[onset + here.chord_left].tones >> now.pitch % 12 & 1),
            4,
        ),
    ))  # fmt: skip

    gap = min(onset - last.start, 2 * BAR_SLOTS)
    traits, suggested = cues.traits[row], cues.suggested[row]
    suggested[:] = BAR_SLOTS
    for echo, lag in enumerate(memory.echoes[lane]):
        then = onset - lag
        index = note_at(slots, notes, count, then) if lag else 0
        if not index:
            continue
        other = notes[index]
        left = other.start + other.length - then
        room = (notes[index + 1].start if index + 1 < count else onset) - then
        if left > 0:
            suggested[0, echo] = left - 1
        suggested[1, echo] = min(room, BAR_SLOTS) - 1
        traits[echo, 20] = other.start == then
        traits[echo, 21] = other.gap == gap
        traits[echo, 22] = other.pitch == now.pitch
        traits[echo, 23] = left == room

    features = cues.features[row]
    features[:] = 0
    for index in range(max(count - RECALL, 1), count):
        note = notes[index]
        option, same_gap = note.length - 1, note.gap == gap
        full_run = (note.full_run * same_gap + 1) * (note.pitch == now.pitch)
        features[0, option] = max(features[0, option], full_run)
        features[1, option] = max(features[1, option], (note.rhythm_run + 1) * same_gap)
        features[2, option] += (note.start - onset) % BAR_SLOTS == 0
        features[3, option] += 1
        features[4, option] += count - index <= 16
        features[5, option] += same_gap and notes[index - 1].length == last.length
    _squash(features, 6)
