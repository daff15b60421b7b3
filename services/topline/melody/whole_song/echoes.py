"""Choosing the earlier places that advise the next word, and describing how far to trust each."""

from typing import Any

import numpy as np

from topline.melody.kernel import inner
from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.whole_song.memory import (
    IN_SECTION,
    LAG_STEP,
    ONSET,
    PITCH,
    RHYTHM,
    RUN,
    SLOW,
    STEP,
    Memory,
)

TRAITS = 24  # numbers that describe an echo; the last four depend on what is being chosen
SQUASH = (np.log1p(np.arange(2048)) / 3).astype(np.float32)  # counts, brought near 0 to 2


@inner
def choose_echoes(memory: Memory, lane: int) -> None:
    slots, matches, echoes = memory.slots[lane], memory.matches[lane], memory.echoes[lane]
    cursor = memory.progress[lane].cursor
    here = slots[cursor]
    fixed = (  # the form decides these seven; the rest are searched for
        np.int64(here.last_lag),
        np.int64(here.first_lag if here.first_lag != here.last_lag else 0),
        np.int64(here.next_lag if here.section_end - cursor <= 2 * BAR_SLOTS else 0),  # a pickup
        BAR_SLOTS,
        2 * BAR_SLOTS,
        4 * BAR_SLOTS,
        8 * BAR_SLOTS,
    )
    for place, lag in enumerate(fixed):
        hidden = here.free and slots[max(cursor - lag, 0)].hidden
        echoes[place] = 0 if hidden or lag >= cursor + BAR_SLOTS else lag
    roots = here.root, slots[cursor + 8].root, slots[cursor + 16].root, slots[cursor + 24].root
    free, label, section_start = here.free, here.label, here.section_start
    first = second = third = best_rhythm = best_harmony = 0.0
    first_lag = second_lag = third_lag = rhythm_lag = harmony_lag = 0
    for index in range(1, cursor // LAG_STEP + 1):
        lag, match = index * LAG_STEP, matches[index]
        there = slots[cursor - lag]
        if (free and there.hidden) or lag in fixed:
            continue
        harmony = 0
        for ahead in range(len(roots)):
            harmony += roots[ahead] == slots[cursor - lag + ahead * LAG_STEP].root
        aligned = section_start == lag + there.section_start
        rhythm = match[RHYTHM] + match[SLOW + RHYTHM] + match[SLOW + ONSET] + 0.3 * (1 - index % 2)
        tune = match[PITCH] + 2 * match[SLOW + PITCH] + match[STEP] + match[SLOW + STEP]
        likeness = tune + 0.7 * rhythm + 0.15 * harmony + 0.3 * aligned
        if likeness > first:
            first, second, third = likeness, first, second
            first_lag, second_lag, third_lag = lag, first_lag, second_lag
        elif likeness > second:
            second, third = likeness, second
            second_lag, third_lag = lag, second_lag
        elif likeness > third:
            third, third_lag = likeness, lag
        if rhythm > best_rhythm:
            best_rhythm, rhythm_lag = rhythm, lag
        setting = there.sung * (harmony + 1.5 * aligned + 2 * (there.label == label))
        if setting > best_harmony:
            best_harmony, harmony_lag = setting, lag
    for place, lag in enumerate((first_lag, second_lag, third_lag, rhythm_lag, harmony_lag)):
        echoes[len(fixed) + place] = lag


@inner
def describe_echoes(memory: Memory, lane: int, slot: int, traits: Any) -> None:
    """Fill all but the last four `traits`, (ECHOES, TRAITS), for a choice made at `slot`."""
    slots, now, matches = memory.slots[lane], memory.progress[lane], memory.matches[lane]
    here = slots[slot]
    in_section = now.section_notes if now.section == here.section_start else 0
    traits[:] = 0
    for echo, lag in enumerate(memory.echoes[lane]):
        if not lag:
            continue
        index, then = lag // LAG_STEP, max(slot - lag, 0)
        there = slots[then]
        for kind in range(RUN):
            traits[echo, kind] = matches[index, kind]
        traits[echo, 10] = SQUASH[min(int(matches[index, RUN]), 64)]
        traits[echo, 11] = matches[index, IN_SECTION] / (in_section + 1) if in_section else 0
        traits[echo, 12] = SQUASH[index]
        traits[echo, 13] = index % 2
        traits[echo, 14] = there.label == here.label
        traits[echo, 15] = slot - here.section_start == then - there.section_start
        traits[echo, 16] = there.root == here.root
        traits[echo, 17] = slots[then + LAG_STEP].root == slots[slot + LAG_STEP].root
        traits[echo, 18] = slots[then + BAR_SLOTS].root == slots[slot + BAR_SLOTS].root
        traits[echo, 19] = there.section_end - then == here.section_end - slot and (
            slots[there.section_end].label == slots[here.section_end].label
        )
