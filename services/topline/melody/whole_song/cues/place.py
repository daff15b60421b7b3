"""The cues that all three choices share: where the song is, and how it has gone."""

from typing import Any

import numpy as np

from topline.melody.kernel import inner
from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.whole_song.cues import PLAIN_GAUGES, Cues
from topline.melody.whole_song.echoes import SQUASH, describe_echoes
from topline.melody.whole_song.habits import HABITS, SPREAD, USUAL
from topline.melody.whole_song.memory import RECALL, Memory

_MOST = np.float32(RECALL)


@inner
def tag(tags: Any, at: int, offset: int, fields: Any) -> tuple[int, int]:
    """Write (value, number of values) pairs from place `at` on; values are clipped to fit.

    All must be int64, which is what `+ 0` makes of a record's narrower field.
    """
    for value, size in fields:
        tags[at] = offset + min(max(value, 0), size - 1)
        at, offset = at + 1, offset + size
    return at, offset


@inner
def describe_place(memory: Memory, lane: int, slot: int, cues: Cues, row: int) -> tuple[int, int]:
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
        cues.gauges[row, PLAIN_GAUGES + 2 * habit] = (so_far - USUAL[habit]) / SPREAD[habit]
        cues.gauges[row, PLAIN_GAUGES + 2 * habit + 1] = told * (aim - USUAL[habit]) / SPREAD[habit]
    describe_echoes(memory, lane, slot, cues.traits[row])
    bar = (slot - here.section_start) // BAR_SLOTS
    return tag(cues.tags[row], 0, 0, (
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


@inner
def squash(features: Any, rows: int) -> None:
    """Bring the counts in the first so many rows near 0 to 2."""
    for feature in range(rows):
        for option in range(features.shape[1]):
            features[feature, option] = SQUASH[np.uint32(min(features[feature, option], _MOST))]
