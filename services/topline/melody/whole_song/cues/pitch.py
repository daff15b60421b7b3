"""The cues for a note's pitch, once its onset is known."""

from typing import Any

import numpy as np

from topline.melody.kernel import inner
from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.whole_song.cues import FAR, LEAP, Cues
from topline.melody.whole_song.cues.place import describe_place, squash, tag
from topline.melody.whole_song.memory import RECALL, Memory, note_at, stepped
from topline.melody.whole_song.sheet import Records


@inner
def cue_pitch(memory: Memory, lane: int, cues: Cues, row: int) -> None:
    """Option n leaps by n - LEAP semitones."""
    slots, notes = memory.slots[lane], memory.notes[lane]
    manner, now = memory.manners[lane], memory.progress[lane]
    onset, count = now.onset, now.notes
    here, last, before = slots[onset], notes[count - 1], notes[max(count - 2, 0)]
    lowest, gap = last.pitch - LEAP, min(onset - last.start, 2 * BAR_SLOTS)
    cues.phase[row] = lowest % 12
    at, offset = describe_place(memory, lane, onset, cues, row)
    tag(cues.tags[row], at, offset, (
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
        traits[echo, 21] = other.gap == gap
        traits[echo, 22] = notes[index - 1].pitch == last.pitch
        traits[echo, 23] = here.tones >> other.pitch % 12 & 1

    features = cues.features[row]
    features[:8] = 0
    _count_pitches(notes[max(count - RECALL, 1) : count], here, gap, lowest, features)
    squash(features, 8)
    coming, tones, root = slots[onset + here.chord_left].tones, here.tones, here.root
    told, started, aim = manner.high > 0, count > 1, manner.heights[here.part]
    height, top, bottom, low, high = now.height, now.highest, now.lowest, manner.low, manner.high
    for option in range(FAR):
        pitch = lowest + option
        features[10, option] = min((pitch - height) ** 2 / 128, 6)
        features[11, option] = started * min(max(pitch - top, 0), 12) / 6
        features[12, option] = started * min(max(bottom - pitch, 0), 12) / 6
        features[13, option] = told and not low <= pitch <= high
        features[14, option] = told * min((pitch - aim) ** 2 / 64, 6)
    for option in range(12):
        tone = (lowest + option) % 12
        for octave in range(option, FAR, 12):
            features[8, octave] = tones >> tone & 1
            features[9, octave] = coming >> tone & 1
            features[15, octave] = told * (manner.classes[tone] - 1.0)
            features[16, octave] = tone == root
    features[8:, FAR] = 0


@inner
def _count_pitches(notes: Records, here: Records, gap: int, lowest: int, features: Any) -> None:
    """The first eight features: how often, and after how long a match, each pitch was sung."""
    root, label = here.root, here.label
    for index in range(len(notes)):
        note = notes[index]
        option, by_step = note.pitch - lowest, stepped(lowest + LEAP, note.step) - lowest
        if 0 <= option < FAR:
            features[0, option] = max(
                features[0, option], np.float32(note.full_run * (note.gap == gap))
            )
            features[1, option] = max(features[1, option], np.float32(note.pitch_run))
            features[2, option] += np.float32(note.pitch_run > 0)
            features[3, option] += np.float32(1)
            features[4, option] += np.float32(len(notes) - index <= 16)
            features[5, option] += np.float32(note.root == root)
            features[6, option] += np.float32(note.label == label)
        if 0 <= by_step < FAR:
            features[7, by_step] = max(features[7, by_step], np.float32(note.step_run))
