"""The evidence for and against each onset and each length."""

from typing import Any

from topline.melody.band.chart import (
    BASS,
    HELD,
    HIGHEST,
    KEYS,
    MELODY,
    PITCH,
    ROOM,
    SINCE,
    TONES,
    UNTIL,
    VOICES,
    Chart,
    voices_at,
)
from topline.melody.band.cues import (
    EARLIER_SLOT,
    LAST_HELD,
    LAST_PITCH,
    PASS,
    SLOT,
    TRACK,
    has,
    played_before,
    rubbing,
)
from topline.melody.kernel import kernel
from topline.melody.sixteenths import BAR_SLOTS

# Of an onset. Its first three facts are whether the player struck there half a bar, a bar and two
# bars ago. A gap of 0 adds a note to a chord, and _AS_BEFORE then asks if the last was thicker.
_SUNG, _SINGING, _BASS_STRUCK, _KEYS_STRUCK, _NEW_CHORD, _RINGING, _AS_BEFORE = range(3, 10)
# Of a length: what the note would sound against, and what it would end with.
_RUBS, _RUBS_FOR, _RUBS_BAND_FOR, _OUT_OF_CHORD_FOR, _TO_NEW_CHORD, _WITH_THE_REST = range(6)
_AS_LAST, _AS_LAST_BAR, _TO_SUNG, _TO_BASS, _TO_PEDAL = range(6, 11)  # a pedal lifts a slot early


@kernel
def tell_onsets(chart: Chart, row: int, cursor: Any, facts: Any, views: Any, closed: Any) -> None:
    track, now = cursor[TRACK], cursor[SLOT]
    voices = voices_at(chart, row, track, now)
    facts[:] = 0
    for gap in range(PASS):
        slot = now + gap
        views[0, gap], views[1, gap] = gap, slot % BAR_SLOTS if gap else BAR_SLOTS
        closed[gap] = slot < 0 or chart.harmony[row, slot, ROOM] == 0
        if closed[gap]:
            continue
        so_far = 0 if gap else voices
        for fact, back in enumerate((BAR_SLOTS // 2, BAR_SLOTS, 2 * BAR_SLOTS)):
            facts[fact, gap] = voices_at(chart, row, track, slot - back) > so_far
        facts[_SUNG, gap] = chart.struck[row, MELODY, slot, 0, PITCH] > 0
        facts[_SINGING, gap] = chart.top[row, MELODY, slot] > 0
        facts[_BASS_STRUCK, gap] = track > BASS and chart.struck[row, BASS, slot, 0, PITCH] > 0
        facts[_KEYS_STRUCK, gap] = track > KEYS and chart.struck[row, KEYS, slot, 0, PITCH] > 0
        facts[_NEW_CHORD, gap] = chart.harmony[row, slot, SINCE] == 0
        facts[_RINGING, gap] = chart.top[row, track, slot] > 0
        facts[_AS_BEFORE, gap] = gap > 0 and gap == now - cursor[EARLIER_SLOT]
        closed[gap] = track == BASS and facts[_RINGING, gap] > 0
    facts[_AS_BEFORE, 0] = voices_at(chart, row, track, cursor[EARLIER_SLOT]) > voices
    if not 0 < voices < VOICES or cursor[LAST_PITCH] == HIGHEST:
        closed[0] = 1
    views[0, PASS], views[1, PASS], closed[PASS] = PASS, BAR_SLOTS + 1, 0


@kernel
def tell_lengths(chart: Chart, row: int, cursor: Any, facts: Any, views: Any, closed: Any) -> None:
    track, slot, pitch = cursor[TRACK], cursor[SLOT], cursor[LAST_PITCH]
    own, voice = chart.top[row, track], voices_at(chart, row, track, slot)
    echo = chart.struck[row, track, slot - BAR_SLOTS, voice, HELD] if slot >= BAR_SLOTS else 0
    against_melody = against_others = against_chord = 0
    for option in range(BAR_SLOTS):
        last, end = slot + option, slot + option + 1
        against_melody += has(rubbing(chart.sounding[row, MELODY, last]), pitch)
        against_others += has(rubbing(played_before(chart, row, track, last)), pitch)
        against_chord += 1 - has(chart.harmony[row, last, TONES], pitch)
        facts[_RUBS, option] = against_melody > 0
        facts[_RUBS_FOR, option] = min(against_melody, 8) / 8
        facts[_RUBS_BAND_FOR, option] = min(against_others, 4) / 4
        facts[_OUT_OF_CHORD_FOR, option] = min(against_chord, 8) / 8
        facts[_TO_NEW_CHORD, option] = chart.harmony[row, end, SINCE] == 0
        facts[_WITH_THE_REST, option] = own[last] > 0 and own[end] == 0
        facts[_AS_LAST, option] = option + 1 == cursor[LAST_HELD]
        facts[_AS_LAST_BAR, option] = option + 1 == echo
        facts[_TO_SUNG, option] = chart.struck[row, MELODY, end, 0, PITCH] > 0
        facts[_TO_BASS, option] = track > BASS and chart.struck[row, BASS, end, 0, PITCH] > 0
        facts[_TO_PEDAL, option] = chart.harmony[row, end, UNTIL] == 1
        views[0, option], views[1, option] = option, end % BAR_SLOTS
        closed[option] = option >= chart.harmony[row, slot, ROOM]
