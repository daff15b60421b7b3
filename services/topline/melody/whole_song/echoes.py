"""Choosing the earlier places that advise the next word, and describing how far to trust each."""

from typing import Any

import numpy as np

from topline.melody.kernel import inner
from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.whole_song import lags
from topline.melody.whole_song.lags import IN_SECTION, LAG_STEP, RUN, SLOW, behind
from topline.melody.whole_song.memory import Memory

TRAITS = 24  # numbers that describe an echo; the last four depend on what is being chosen
SQUASH = (np.log1p(np.arange(2048)) / 3).astype(np.float32)  # counts, brought near 0 to 2


@inner
def choose_echoes(memory: Memory, lane: int) -> None:
    slots, echoes, cursor = memory.slots[lane], memory.echoes[lane], memory.progress[lane].cursor
    here, merits = slots[cursor], _merits(memory, lane, cursor)
    fixed: tuple[Any, ...] = (  # the form decides these seven; the rest are searched for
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
        if 0 < lag <= cursor and not lag % LAG_STEP:
            merits[:, lag // LAG_STEP - 1] = 0
    first = second = third = best_rhythm = best_harmony = 0.0
    first_lag = second_lag = third_lag = rhythm_lag = harmony_lag = 0
    for index in range(merits.shape[1]):
        lag = (index + 1) * LAG_STEP
        likeness, rhythm, setting = merits[0, index], merits[1, index], merits[2, index]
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
        if setting > best_harmony:
            best_harmony, harmony_lag = setting, lag
    for place, lag in enumerate((first_lag, second_lag, third_lag, rhythm_lag, harmony_lag)):
        echoes[len(fixed) + place] = lag


@inner
def _merits(memory: Memory, lane: int, cursor: int) -> Any:
    """(3, lags), from the shortest: how alike that place is in all, in rhythm and in setting."""
    slots, past, matches = memory.slots[lane], memory.past[lane], memory.matches[lane]
    here, count = slots[cursor], cursor // LAG_STEP
    harmony, merits = np.zeros(count, np.int16), np.empty((3, count))
    for ahead in range(cursor, cursor + 4 * LAG_STEP, LAG_STEP):
        root, roots = slots[ahead].root, behind(past, lags.ROOT, ahead)
        for lag in range(count):
            harmony[lag] += roots[lag] == root
    hidden, starts = behind(past, lags.HIDDEN, cursor), behind(past, lags.SECTION_START, cursor)
    sung, labels = behind(past, lags.SUNG, cursor), behind(past, lags.LABEL, cursor)
    free, label, section_start = here.free, here.label, here.section_start
    for lag in range(count):
        at, seen = lag + 1, not free * hidden[lag]
        aligned = section_start == at * LAG_STEP + starts[lag]
        rhythm = matches[lags.RHYTHM, at] + matches[SLOW + lags.RHYTHM, at]
        rhythm = rhythm + matches[SLOW + lags.ONSET, at] + 0.3 * (lag & 1)
        tune = matches[lags.PITCH, at] + 2 * matches[SLOW + lags.PITCH, at]
        tune = tune + matches[lags.STEP, at] + matches[SLOW + lags.STEP, at]
        merits[0, lag] = seen * (tune + 0.7 * rhythm + 0.15 * harmony[lag] + 0.3 * aligned)
        merits[1, lag] = seen * rhythm
        setting = harmony[lag] + 1.5 * aligned + 2 * (labels[lag] == label)
        merits[2, lag] = seen * sung[lag] * setting
    return merits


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
            traits[echo, kind] = matches[kind, index]
        traits[echo, 10] = SQUASH[min(int(matches[RUN, index]), 64)]
        traits[echo, 11] = matches[IN_SECTION, index] / (in_section + 1) if in_section else 0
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
