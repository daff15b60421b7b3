"""What the network is told before each choice. Training, scoring and sampling share this code.

A cue never looks at a given note ahead of the cursor, so nothing leaks from the answer.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.whole_song.echoes import SQUASH, TRAITS, choose_echoes, describe_echoes
from topline.melody.whole_song.memory import ECHOES, RECALL, Memory, note_at, stepped

LATER = BAR_SLOTS  # the onset choice "none within a bar, or before the section ends"
LEAP = 23  # semitones either way that the pitch choice covers
FAR = 2 * LEAP + 1  # the pitch choice "any other pitch"
GAUGES = 16


class Choice(NamedTuple):
    """The sizes of one of a word's three choices."""

    options: int
    period: int  # options this far apart share a pitch class or a place in the bar
    tags: int
    tag_values: int  # of all tags together
    suggestions: int  # from each echo
    features: int  # of each option


ONSET_CHOICE = Choice(LATER + 1, BAR_SLOTS, 29, 512, 2, 6)
PITCH_CHOICE = Choice(FAR + 1, 12, 25, 448, 3, 14)
LENGTH_CHOICE = Choice(BAR_SLOTS, BAR_SLOTS, 20, 320, 2, 6)
CHOICES = (ONSET_CHOICE, PITCH_CHOICE, LENGTH_CHOICE)


class Cues(NamedTuple):
    """One row for each choice to make, as NumPy arrays or as tensors."""

    tags: Any  # (rows, tags): categories, each in its own span of one embedding table
    gauges: Any  # (rows, GAUGES): the song's habits
    traits: Any  # (rows, ECHOES, TRAITS)
    suggested: Any  # (rows, suggestions, ECHOES): an option, or `options` for none
    features: Any  # (rows, features, options)
    phase: Any  # (rows,): the pitch class or place in the bar of option 0
    reach: Any  # (rows,): options from here on are impossible, save the last


def empty_cues(choice: Choice, rows: int) -> Cues:
    return Cues(
        np.zeros((rows, choice.tags), np.int64),
        np.zeros((rows, GAUGES), np.float32),
        np.zeros((rows, ECHOES, TRAITS), np.float32),
        np.zeros((rows, choice.suggestions, ECHOES), np.int64),
        np.zeros((rows, choice.features, choice.options), np.float32),
        np.zeros(rows, np.int64),
        np.full(rows, choice.options, np.int64),
    )


@njit(cache=True)
def _tag(tags: Any, at: int, offset: int, fields: Any) -> tuple[int, int]:
    """Write (value, number of values) pairs from place `at` on; values are clipped to fit."""
    for value, size in fields:
        tags[at] = offset + min(max(value, 0), size - 1)
        at, offset = at + 1, offset + size
    return at, offset


@njit(cache=True)
def _describe_place(memory: Memory, lane: int, slot: int, cues: Cues, row: int) -> tuple[int, int]:
    """What all three choices are told: 14 tags, the gauges and the echoes."""
    wish, now, here = memory.wishes[lane], memory.progress[lane], memory.slots[lane, slot]
    last = memory.notes[lane, now.notes - 1]
    started = now.notes > 1
    gauges = (
        np.log2(wish.tempo / 80),
        (last.pitch - now.height) / 8,
        started * (now.highest - last.pitch) / 12,
        started * (last.pitch - now.lowest) / 12,
        (now.height + here.shift - 71) / 8,
        2.0 * now.legato - 1,
        4.0 * now.offbeat - 1,
        now.gap - 3.0,
        now.leap - 2.5,
        4.0 * now.repeated - 1,
        4.0 * now.faithful_notes - 2,
        4.0 * now.faithful_lengths - 2,
        SQUASH[min(now.notes, 512)] - 1.0,
        SQUASH[min(now.phrase_notes, 64)] - 0.5,
        min(slot - now.phrase_start, 64) / 32,
        (wish.density > 0) * (wish.density - 11) / 4,
    )
    for place, gauge in enumerate(gauges):
        cues.gauges[row, place] = gauge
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
        (2 * wish.dialect + wish.minor, 16),
        (here.root + 0, 13),
        (here.colour + 0, 8),
        ((here.chord_left + 1) // 2, 10),
        (memory.slots[lane, slot + here.chord_left].root + 0, 13),
        (last.pitch % 12 + 12 * (1 - started), 13),
        (last.length + 0, 17),
    ))  # fmt: skip


@njit(cache=True)
def _squash(features: Any, rows: int) -> None:
    for feature in range(rows):
        for option in range(features.shape[1]):
            features[feature, option] = SQUASH[int(features[feature, option])]


@njit(cache=True)
def cue_onset(memory: Memory, lane: int, cues: Cues, row: int) -> None:
    """Option n starts a note n sixteenths after the cursor. The LSTM reads these cues too."""
    slots, notes = memory.slots[lane], memory.notes[lane]
    wish, now = memory.wishes[lane], memory.progress[lane]
    cursor, count = now.cursor, now.notes
    here, last, before = slots[cursor], notes[count - 1], notes[max(count - 2, 0)]
    reach = min(LATER, here.section_end - cursor)
    cues.phase[row], cues.reach[row] = cursor % BAR_SLOTS, reach
    choose_echoes(memory, lane)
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
        ((wish.high > 0) * (1 + (wish.high - sounding) // 2), 12),
        ((wish.high > 0) * (1 + (sounding - wish.low) // 2), 12),
        (wish.density // 2, 12),
        (wish.tempo // 10 - 4, 12),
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


@njit(cache=True)
def cue_pitch(memory: Memory, lane: int, cues: Cues, row: int) -> None:
    """Option n leaps by n - LEAP semitones."""
    slots, notes = memory.slots[lane], memory.notes[lane]
    wish, now = memory.wishes[lane], memory.progress[lane]
    onset, count = now.onset, now.notes
    here, last, before = slots[onset], notes[count - 1], notes[max(count - 2, 0)]
    lowest = last.pitch - LEAP
    cues.phase[row] = lowest % 12
    at, offset = _describe_place(memory, lane, onset, cues, row)
    sounding = last.pitch + here.shift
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
        ((wish.high > 0) * (1 + wish.high - sounding), 20),
        ((wish.high > 0) * (1 + sounding - wish.low), 20),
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
    coming = slots[onset + here.chord_left].tones
    for option in range(FAR):
        pitch = lowest + option
        features[8, option] = here.tones >> pitch % 12 & 1
        features[9, option] = coming >> pitch % 12 & 1
        features[10, option] = min((pitch - now.height) ** 2 / 128, 6)
        features[11, option] = (count > 1) * min(max(pitch - now.highest, 0), 12) / 6
        features[12, option] = (count > 1) * min(max(now.lowest - pitch, 0), 12) / 6
        features[13, option] = wish.high > 0 and not wish.low <= pitch + here.shift <= wish.high


@njit(cache=True)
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
