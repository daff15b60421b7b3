"""The cues for when the next note starts."""

import numpy as np

from topline.melody.kernel import inner
from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.whole_song.cues import LATER, Cues
from topline.melody.whole_song.cues.place import describe_place, squash, tag
from topline.melody.whole_song.echoes import SQUASH, choose_echoes
from topline.melody.whole_song.lags import LAG_STEP, RUN
from topline.melody.whole_song.memory import RECALL, Memory, note_at


@inner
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
    strayed = now.section == here.section_start and not memory.matches[lane, RUN, lag // LAG_STEP]
    cues.situation[row] = (lag > 0) * (1 + strayed)
    at, offset = describe_place(memory, lane, cursor, cues, row)
    waited, sounding = cursor - last.start - last.length, last.pitch + here.shift
    tag(cues.tags[row], at, offset, (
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
            features[0, by_gap] = max(features[0, by_gap], np.float32(note.full_run))
            features[1, by_gap] = max(features[1, by_gap], np.float32(note.rhythm_run))
            features[2, by_gap] += np.float32((previous.start - last.start) % BAR_SLOTS == 0)
        features[3, by_place] += np.float32(1)
        in_step = (note.start - cursor - by_place) % (2 * BAR_SLOTS) == 0
        features[4, by_place] += np.float32(in_step and note.label == here.label)
        features[5, by_rest] += np.float32(previous.length == last.length)
    squash(features, 6)
