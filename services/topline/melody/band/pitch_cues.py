"""The evidence for and against each pitch."""

from typing import Any

from topline.melody.band.chart import (
    CHORD_BASS,
    HELD,
    LOWEST,
    MELODY,
    PITCH,
    ROOT,
    SHIFT,
    SINCE,
    TONES,
    UNTIL,
    Chart,
    voices_at,
)
from topline.melody.band.cues import (
    CENTRE,
    EARLIER_SLOT,
    LAST_PITCH,
    PITCHES,
    SLOT,
    TRACK,
    has,
    played_before,
    rubbing,
    within,
)
from topline.melody.kernel import kernel
from topline.melody.sixteenths import BAR_SLOTS

# A pitch rubs when it is a semitone from the melody, unless the band or its own track is named.
_RINGING, _IN_CHORD, _CHORD_BASS, _IN_KEY, _IN_NEXT_CHORD, _SUNG, _RUBS, _RUBS_SOON = range(8)
_RUBS_FOR, _IN_BAND, _RUBS_BAND, _OWN, _RUBS_OWN, _OF_LATE, _IN_THIS_CHORD = range(8, 15)
_SAME_PLACE, _LAST_BAR_MOVED, _OTHER_BAR_MOVED = range(15, 18)
_MAJOR_SCALE = 0b101010110101


@kernel
def tell_pitches(chart: Chart, row: int, cursor: Any, facts: Any, views: Any, closed: Any) -> None:
    facts[:] = 0
    _classes(chart, row, cursor, facts)
    _echoes(chart, row, cursor, facts)
    track, slot, earlier = cursor[TRACK], cursor[SLOT], cursor[EARLIER_SLOT]
    voices, last = voices_at(chart, row, track, slot), cursor[LAST_PITCH]
    # The voice that this one follows: its fellow in the last chord, or that chord's top.
    fellow = min(voices, voices_at(chart, row, track, earlier) - 1)
    leading = chart.struck[row, track, earlier, fellow, PITCH] if earlier >= 0 else 0
    sung = 0
    for later in range(slot, slot + BAR_SLOTS // 2):
        sung = sung or chart.top[row, MELODY, later]
    for option in range(PITCHES):
        pitch = LOWEST + option
        views[0, option] = within((pitch - cursor[CENTRE]) // 2, 12)
        views[1, option] = (pitch - chart.harmony[row, slot, ROOT]) % 12
        views[2, option] = (pitch - chart.facts[row, SHIFT]) % 12
        views[3, option] = within(pitch - last, 24) if last else 49
        views[4, option] = within(pitch - leading, 24) if leading else 49
        views[5, option] = within(pitch - sung + 6, 18) if sung else 37
        closed[option] = voices > 0 and pitch <= last


@kernel
def _classes(chart: Chart, row: int, cursor: Any, facts: Any) -> None:
    """The facts that are alike in every octave."""
    track, slot = cursor[TRACK], cursor[SLOT]
    harmony, sung = chart.harmony[row, slot], chart.sounding[row, MELODY]
    others, own = played_before(chart, row, track, slot), chart.sounding[row, track, slot]
    coming = chart.harmony[row, slot + harmony[UNTIL], TONES] if harmony[UNTIL] <= 4 else 0
    for option in range(12):
        pitch = LOWEST + option
        facts[_IN_CHORD, option] = has(harmony[TONES], pitch)
        facts[_CHORD_BASS, option] = pitch % 12 == harmony[CHORD_BASS]
        facts[_IN_KEY, option] = has(_MAJOR_SCALE, pitch - chart.facts[row, SHIFT])
        facts[_IN_NEXT_CHORD, option] = has(coming, pitch)
        facts[_SUNG, option] = has(sung[slot], pitch)
        facts[_RUBS, option] = has(rubbing(sung[slot]), pitch)
        for ahead in range(1, 9):
            rubs = has(rubbing(sung[slot + ahead]), pitch)
            facts[_RUBS_SOON, option] += rubs * (ahead <= 2) / 2
            facts[_RUBS_FOR, option] += rubs * (ahead < harmony[UNTIL]) / 8
        facts[_IN_BAND, option] = has(others, pitch)
        facts[_RUBS_BAND, option] = has(rubbing(others), pitch)
        facts[_OWN, option] = has(own, pitch)
        facts[_RUBS_OWN, option] = has(rubbing(own), pitch)
    for fact in range(_IN_CHORD, _OF_LATE):
        for option in range(12, PITCHES):
            facts[fact, option] = facts[fact, option - 12]


@kernel
def _echoes(chart: Chart, row: int, cursor: Any, facts: Any) -> None:
    """What the player has played of late, and that over the present chord."""
    track, slot = cursor[TRACK], cursor[SLOT]
    struck, now = chart.struck[row, track], voices_at(chart, row, track, slot)
    for earlier in range(max(slot - 2 * BAR_SLOTS, 0), slot):
        back = slot - earlier
        moved = chart.harmony[row, slot, ROOT] - chart.harmony[row, earlier, ROOT]
        for voice in range(voices_at(chart, row, track, earlier)):
            option = struck[earlier, voice, PITCH] - LOWEST
            facts[_RINGING, option] = struck[earlier, voice, HELD] > back
            facts[_OF_LATE, option] = min(facts[_OF_LATE, option] + 0.25, 1)
            if back <= chart.harmony[row, slot, SINCE]:
                facts[_IN_THIS_CHORD, option] = 1
            if voice == now and back % (BAR_SLOTS // 2) == 0:
                facts[_SAME_PLACE, option] += 0.25
                fact = _LAST_BAR_MOVED if back == BAR_SLOTS else _OTHER_BAR_MOVED
                for near in (option + moved % 12 - 12, option + moved % 12):
                    if 0 <= near < PITCHES and abs(near - option) < 12:
                        facts[fact, near] = 1
