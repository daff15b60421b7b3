"""The cues for a note's length, once its onset and pitch are known."""

import numpy as np

from topline.melody.kernel import inner
from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.whole_song.cues import Cues
from topline.melody.whole_song.cues.place import describe_place, squash, tag
from topline.melody.whole_song.memory import RECALL, Memory, note_at


@inner
def cue_length(memory: Memory, lane: int, cues: Cues, row: int) -> None:
    """Option n lasts n + 1 sixteenths."""
    slots, notes, now = memory.slots[lane], memory.notes[lane], memory.progress[lane]
    onset, count = now.onset, now.notes
    here, last = slots[onset], notes[count - 1]
    cues.phase[row] = onset % BAR_SLOTS
    at, offset = describe_place(memory, lane, onset, cues, row)
    tag(cues.tags[row], at, offset, (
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
        features[0, option] = max(features[0, option], np.float32(full_run))
        features[1, option] = max(features[1, option], np.float32((note.rhythm_run + 1) * same_gap))
        features[2, option] += np.float32((note.start - onset) % BAR_SLOTS == 0)
        features[3, option] += np.float32(1)
        features[4, option] += np.float32(count - index <= 16)
        features[5, option] += np.float32(same_gap and notes[index - 1].length == last.length)
    squash(features, 6)
