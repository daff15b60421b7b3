"""The cues for a note's pitch, once its onset is known."""

import numpy as np

from topline.melody.kernel import inner
from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.whole_song.cues import FAR, LEAP, Cues
from topline.melody.whole_song.cues.place import describe_place, squash, tag
from topline.melody.whole_song.memory import RECALL, Memory, note_at, stepped


@inner
def cue_pitch(memory: Memory, lane: int, cues: Cues, row: int) -> None:
    """Option n leaps by n - LEAP semitones."""
    slots, notes = memory.slots[lane], memory.notes[lane]
    manner, now = memory.manners[lane], memory.progress[lane]
    onset, count = now.onset, now.notes
    here, last, before = slots[onset], notes[count - 1], notes[max(count - 2, 0)]
    lowest = last.pitch - LEAP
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
    squash(features, 8)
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
