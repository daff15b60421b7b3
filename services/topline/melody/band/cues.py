"""What a player is told before choosing a word's onset, its pitch and its length.

Everything is relative: to the chord, the key, the last note or the melody. A player reads only the
tracks before its own, and what it has itself played so far.
"""

from typing import Any, NamedTuple

import numpy as np

from topline.melody.band.chart import (
    BASS,
    CHORD_BASS,
    HELD,
    HIGHEST,
    KEYS,
    LENGTH,
    LOWEST,
    MELODY,
    PART,
    PITCH,
    ROOM,
    ROOT,
    SHIFT,
    SINCE,
    TONES,
    UNTIL,
    VOICES,
    Chart,
    strike,
    voices_at,
)
from topline.melody.kernel import kernel
from topline.melody.sixteenths import BAR_SLOTS


class Choice(NamedTuple):
    options: int
    evidence: int  # facts about each option
    shown: int  # how many of those the hidden layer sees, as well as weighs
    views: tuple[int, ...]  # ways of naming an option, and how many names each has


ONSET, NOTE, HOLD = range(3)
PASS = BAR_SLOTS + 1  # the onset option that plays nothing for a bar; the others are gaps in slots
_PITCHES = HIGHEST - LOWEST + 1
CHOICES = (
    Choice(PASS + 1, 10, 10, (PASS + 1, BAR_SLOTS + 2)),
    Choice(_PITCHES, 18, 1, (25, 12, 12, 50, 50, 38)),
    Choice(BAR_SLOTS, 11, 11, (BAR_SLOTS, BAR_SLOTS)),
)
# A cursor: the player's place and last word, and the pitch round which it plays.
TRACK, SLOT, EARLIER_SLOT, GAP, LAST_PITCH, STEP, LAST_HELD, CENTRE = range(8)
TAGS = (4, 7, 32, 9, 64, 13, 12, 17, 17, VOICES + 1, 13, 25, 17, 18, 26, 13, 13)  # values of each
_MAJOR_SCALE = 0b101010110101


class Cues(NamedTuple):
    """Each array has a row for each choice to be made."""

    tags: Any  # (len(TAGS),)
    evidence: Any  # (evidence, options), in eighths from 0 to 1
    views: Any  # (views, options)
    closed: Any  # (options,): 1 where an option may not be taken

    def first(self, rows: int) -> "Cues":
        return Cues(*(array[:rows] for array in self))


def empty_cues(choice: Choice, rows: int) -> Cues:
    return Cues(
        np.zeros((rows, len(TAGS)), np.int32),
        np.zeros((rows, choice.evidence, choice.options), np.float32),
        np.zeros((rows, len(choice.views), choice.options), np.uint8),
        np.zeros((rows, choice.options), np.float32),
    )


def new_cursors(tracks: Any, registers: Any) -> Any:
    cursors = np.zeros((len(registers), 8), np.int64)
    cursors[:, TRACK], cursors[:, CENTRE] = tracks, np.rint(60 + 12 * registers)
    cursors[:, SLOT] = cursors[:, EARLIER_SLOT] = -1
    return cursors


@kernel
def tell(choice: int, chart: Chart, row: int, cursor: Any, cues: Cues, at: int) -> None:
    _tag(chart, row, cursor, cues.tags[at])
    if choice == ONSET:
        _onsets(chart, row, cursor, cues.evidence[at], cues.views[at], cues.closed[at])
    elif choice == NOTE:
        _pitches(chart, row, cursor, cues.evidence[at], cues.views[at], cues.closed[at])
    else:
        _lengths(chart, row, cursor, cues.evidence[at], cues.views[at], cues.closed[at])


@kernel
def take(choice: int, option: int, chart: Chart, row: int, cursor: Any) -> None:
    if choice == ONSET:
        if option and voices_at(chart, row, cursor[TRACK], cursor[SLOT]):
            cursor[EARLIER_SLOT] = cursor[SLOT]
        cursor[SLOT] += min(option, BAR_SLOTS)
        cursor[GAP] = option
    elif choice == NOTE:
        cursor[STEP] = LOWEST + option - cursor[LAST_PITCH] if cursor[LAST_PITCH] else 0
        cursor[LAST_PITCH] = LOWEST + option
    else:
        cursor[LAST_HELD] = option + 1
        strike(chart, row, cursor[TRACK], cursor[SLOT], cursor[LAST_PITCH], option + 1)


@kernel
def _has(classes: int, pitch: int) -> int:
    return classes >> pitch % 12 & 1


@kernel
def _rubbing(classes: int) -> int:
    """The pitch classes that lie a semitone from any of these."""
    return (classes << 1 | classes >> 11 | classes >> 1 | classes << 11) & 0xFFF


@kernel
def _within(value: int, reach: int) -> int:
    """From 0 to twice the reach."""
    return min(max(value, -reach), reach) + reach


@kernel
def _before(chart: Chart, row: int, track: int, slot: int) -> int:
    """The pitch classes that the players before this one are sounding."""
    classes = 0
    for other in range(BASS, track):
        classes |= chart.sounding[row, other, slot]
    return classes


@kernel
def _tag(chart: Chart, row: int, cursor: Any, tags: Any) -> None:
    track, slot, pitch = cursor[TRACK], max(cursor[SLOT], 0), cursor[LAST_PITCH]
    harmony, sung = chart.harmony[row, slot], chart.top[row, MELODY, slot]
    root, tones = harmony[ROOT], harmony[TONES]
    quality = 0
    for step in (2, 3, 4, 7, 10, 11):
        quality = 2 * quality + _has(tones, root + step)
    under = chart.top[row, BASS, slot] if track > BASS else 0
    tags[0], tags[1] = track, chart.facts[row, PART]
    tags[2] = cursor[SLOT] % (2 * BAR_SLOTS)
    tags[3] = max(chart.facts[row, LENGTH] - slot, 0) // BAR_SLOTS
    tags[4] = quality
    tags[5] = (root - chart.facts[row, SHIFT]) % 12 if tones else 12
    tags[6] = (harmony[CHORD_BASS] - root) % 12
    tags[7], tags[8] = harmony[SINCE], harmony[UNTIL]
    tags[9] = voices_at(chart, row, track, cursor[SLOT])
    tags[10] = (pitch - root) % 12 if pitch else 12
    tags[11], tags[12], tags[13] = _within(cursor[STEP], 12), cursor[LAST_HELD], cursor[GAP]
    tags[14] = _within((pitch - cursor[CENTRE]) // 2, 12) if pitch else 25
    tags[15] = (sung - root) % 12 if sung else 12
    tags[16] = (under - root) % 12 if under else 12


@kernel
def _onsets(chart: Chart, row: int, cursor: Any, facts: Any, views: Any, closed: Any) -> None:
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
        facts[3, gap] = chart.struck[row, MELODY, slot, 0, PITCH] > 0
        facts[4, gap] = chart.top[row, MELODY, slot] > 0
        facts[5, gap] = track > BASS and chart.struck[row, BASS, slot, 0, PITCH] > 0
        facts[6, gap] = track > KEYS and chart.struck[row, KEYS, slot, 0, PITCH] > 0
        facts[7, gap] = chart.harmony[row, slot, SINCE] == 0
        facts[8, gap] = chart.top[row, track, slot] > 0
        facts[9, gap] = gap > 0 and gap == now - cursor[EARLIER_SLOT]
        closed[gap] = track == BASS and facts[8, gap] > 0
    facts[9, 0] = voices_at(chart, row, track, cursor[EARLIER_SLOT]) > voices
    if not 0 < voices < VOICES or cursor[LAST_PITCH] == HIGHEST:
        closed[0] = 1
    views[0, PASS], views[1, PASS], closed[PASS] = PASS, BAR_SLOTS + 1, 0


@kernel
def _pitches(chart: Chart, row: int, cursor: Any, facts: Any, views: Any, closed: Any) -> None:
    facts[:] = 0
    _pitch_classes(chart, row, cursor, facts)
    _pitch_echoes(chart, row, cursor, facts)
    track, slot, earlier = cursor[TRACK], cursor[SLOT], cursor[EARLIER_SLOT]
    voices, last = voices_at(chart, row, track, slot), cursor[LAST_PITCH]
    # The voice that this one follows: its fellow in the last chord, or that chord's top.
    fellow = min(voices, voices_at(chart, row, track, earlier) - 1)
    leading = chart.struck[row, track, earlier, fellow, PITCH] if earlier >= 0 else 0
    sung = 0
    for later in range(slot, slot + BAR_SLOTS // 2):
        sung = sung or chart.top[row, MELODY, later]
    for option in range(_PITCHES):
        pitch = LOWEST + option
        views[0, option] = _within((pitch - cursor[CENTRE]) // 2, 12)
        views[1, option] = (pitch - chart.harmony[row, slot, ROOT]) % 12
        views[2, option] = (pitch - chart.facts[row, SHIFT]) % 12
        views[3, option] = _within(pitch - last, 24) if last else 49
        views[4, option] = _within(pitch - leading, 24) if leading else 49
        views[5, option] = _within(pitch - sung + 6, 18) if sung else 37
        closed[option] = voices > 0 and pitch <= last


@kernel
def _pitch_classes(chart: Chart, row: int, cursor: Any, facts: Any) -> None:
    """Facts 1 to 12, which are alike in every octave."""
    track, slot = cursor[TRACK], cursor[SLOT]
    harmony, sung = chart.harmony[row, slot], chart.sounding[row, MELODY]
    others, own = _before(chart, row, track, slot), chart.sounding[row, track, slot]
    coming = chart.harmony[row, slot + harmony[UNTIL], TONES] if harmony[UNTIL] <= 4 else 0
    for option in range(12):
        pitch = LOWEST + option
        facts[1, option] = _has(harmony[TONES], pitch)
        facts[2, option] = pitch % 12 == harmony[CHORD_BASS]
        facts[3, option] = _has(_MAJOR_SCALE, pitch - chart.facts[row, SHIFT])
        facts[4, option] = _has(coming, pitch)
        facts[5, option] = _has(sung[slot], pitch)
        facts[6, option] = _has(_rubbing(sung[slot]), pitch)
        for ahead in range(1, 9):
            rubs = _has(_rubbing(sung[slot + ahead]), pitch)
            facts[7, option] += rubs * (ahead <= 2) / 2
            facts[8, option] += rubs * (ahead < harmony[UNTIL]) / 8
        facts[9, option] = _has(others, pitch)
        facts[10, option] = _has(_rubbing(others), pitch)
        facts[11, option] = _has(own, pitch)
        facts[12, option] = _has(_rubbing(own), pitch)
    for fact in range(1, 13):
        for option in range(12, _PITCHES):
            facts[fact, option] = facts[fact, option - 12]


@kernel
def _pitch_echoes(chart: Chart, row: int, cursor: Any, facts: Any) -> None:
    """Facts 0 and 13 to 17: what the player has played of late, and that over the present chord."""
    track, slot = cursor[TRACK], cursor[SLOT]
    struck, now = chart.struck[row, track], voices_at(chart, row, track, slot)
    for earlier in range(max(slot - 2 * BAR_SLOTS, 0), slot):
        back = slot - earlier
        moved = chart.harmony[row, slot, ROOT] - chart.harmony[row, earlier, ROOT]
        for voice in range(voices_at(chart, row, track, earlier)):
            option = struck[earlier, voice, PITCH] - LOWEST
            facts[0, option] = struck[earlier, voice, HELD] > back
            facts[13, option] = min(facts[13, option] + 0.25, 1)
            if back <= chart.harmony[row, slot, SINCE]:
                facts[14, option] = 1
            if voice == now and back % (BAR_SLOTS // 2) == 0:
                facts[15, option] += 0.25
                fact = 16 if back == BAR_SLOTS else 17
                for near in (option + moved % 12 - 12, option + moved % 12):
                    if 0 <= near < _PITCHES and abs(near - option) < 12:
                        facts[fact, near] = 1


@kernel
def _lengths(chart: Chart, row: int, cursor: Any, facts: Any, views: Any, closed: Any) -> None:
    track, slot, pitch = cursor[TRACK], cursor[SLOT], cursor[LAST_PITCH]
    voice = voices_at(chart, row, track, slot)
    echo = chart.struck[row, track, slot - BAR_SLOTS, voice, HELD] if slot >= BAR_SLOTS else 0
    against_melody = against_others = against_chord = 0
    for option in range(BAR_SLOTS):
        last, end = slot + option, slot + option + 1
        against_melody += _has(_rubbing(chart.sounding[row, MELODY, last]), pitch)
        against_others += _has(_rubbing(_before(chart, row, track, last)), pitch)
        against_chord += 1 - _has(chart.harmony[row, last, TONES], pitch)
        facts[0, option] = against_melody > 0
        facts[1, option] = min(against_melody, 8) / 8
        facts[2, option] = min(against_others, 4) / 4
        facts[3, option] = min(against_chord, 8) / 8
        facts[4, option] = chart.harmony[row, end, SINCE] == 0
        facts[5, option] = chart.top[row, track, last] > 0 and chart.top[row, track, end] == 0
        facts[6, option] = option + 1 == cursor[LAST_HELD]
        facts[7, option] = option + 1 == echo
        facts[8, option] = chart.struck[row, MELODY, end, 0, PITCH] > 0
        facts[9, option] = track > BASS and chart.struck[row, BASS, end, 0, PITCH] > 0
        facts[10, option] = chart.harmony[row, end, UNTIL] == 1  # where a pedal is often lifted
        views[0, option], views[1, option] = option, end % BAR_SLOTS
        closed[option] = option >= chart.harmony[row, slot, ROOM]
