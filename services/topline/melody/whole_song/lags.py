"""How well the song matches itself at every lag: a whole number of half bars back.

Each note visits every lag, so all that it reads there lies in rows, in order of lag, and the loops
compile to vector instructions.
"""

from typing import Any

import numpy as np

from topline.melody.kernel import inner
from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.whole_song.sheet import Records

LAG_STEP = BAR_SLOTS // 2

# The rows of `matches`, float32 (MATCHES, lags).
ONSET, RHYTHM, PITCH, STEP, LENGTH = range(5)  # quickly fading means; add SLOW for lasting ones
SLOW, RUN, IN_SECTION, MATCHES = 5, 10, 11, 12

# The rows of `past`, int16 (LAG_STEP, FACTS, lags): by a slot's place in its half bar, with the
# latest half bar first. Rows ONSET to LENGTH are of the latest note there, and the rest the slot's.
ROOT, HIDDEN, SECTION_START, SUNG, LABEL, FACTS = range(5, 11)


@inner
def _column(past: Any, slot: int) -> int:
    return past.shape[2] - 1 - slot // LAG_STEP  # type: ignore[no-any-return]


@inner
def lay_out(past: Any, slots: Records) -> None:
    for slot in range(len(slots)):
        here = slots[slot]
        facts = here.root, here.hidden, here.section_start, here.sung, here.label
        for fact in range(len(facts)):
            past[slot % LAG_STEP, ROOT + fact, _column(past, slot)] = facts[fact]


@inner
def remember(past: Any, slot: int, note: Records) -> None:
    starts = int(note.start == slot)  # a gap and a length are 0 unless the note starts here
    facts = starts, starts * note.gap, note.pitch + 0, note.step + 0, starts * note.length
    for fact in range(len(facts)):
        past[slot % LAG_STEP, fact, _column(past, slot)] = facts[fact]


@inner
def behind(past: Any, fact: int, slot: int) -> Any:
    """A fact at each lag behind a slot, from the shortest on."""
    return past[slot % LAG_STEP, fact, _column(past, slot) + 1 :]


@inner
def compare(past: Any, note: Records, matches: Any) -> None:
    facts = np.int16(1), note.gap, note.pitch, note.step, note.length
    for fact in range(len(facts)):
        now, then = facts[fact], behind(past, fact, note.start)
        quick, slow = matches[fact, 1:], matches[SLOW + fact, 1:]
        for lag in range(len(then)):
            hit = np.float32(then[lag] == now)
            quick[lag] += np.float32(0.5) * (hit - quick[lag])
            slow[lag] += np.float32(0.125) * (hit - slow[lag])
    onsets, pitches = behind(past, ONSET, note.start), behind(past, PITCH, note.start)
    pitch, runs, in_section = note.pitch, matches[RUN, 1:], matches[IN_SECTION, 1:]
    for lag in range(len(onsets)):
        same_note = np.float32(onsets[lag] * (pitches[lag] == pitch))
        runs[lag] = (runs[lag] + np.float32(1)) * same_note
        in_section[lag] += same_note
