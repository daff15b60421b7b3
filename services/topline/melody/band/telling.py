"""Filling in the cues for one choice: where the player is, and the evidence for each option."""

from typing import Any

from topline.melody.band.chart import (
    BASS,
    CHORD_BASS,
    LENGTH,
    MELODY,
    PART,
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
    GAP,
    LAST_HELD,
    LAST_PITCH,
    NOTE,
    ONSET,
    SLOT,
    STEP,
    TRACK,
    Cues,
    has,
    within,
)
from topline.melody.band.pitch_cues import tell_pitches
from topline.melody.band.rhythm_cues import tell_lengths, tell_onsets
from topline.melody.kernel import kernel
from topline.melody.sixteenths import BAR_SLOTS


@kernel
def tell(choice: int, chart: Chart, row: int, cursor: Any, cues: Cues, at: int) -> None:
    _tag(chart, row, cursor, cues.tags[at])
    if choice == ONSET:
        tell_onsets(chart, row, cursor, cues.evidence[at], cues.views[at], cues.closed[at])
    elif choice == NOTE:
        tell_pitches(chart, row, cursor, cues.evidence[at], cues.views[at], cues.closed[at])
    else:
        tell_lengths(chart, row, cursor, cues.evidence[at], cues.views[at], cues.closed[at])


@kernel
def _tag(chart: Chart, row: int, cursor: Any, tags: Any) -> None:
    """Each tag has as many values as TAGS says; the last often means "none"."""
    track, slot, pitch = cursor[TRACK], max(cursor[SLOT], 0), cursor[LAST_PITCH]
    harmony, sung = chart.harmony[row, slot], chart.top[row, MELODY, slot]
    root, tones = harmony[ROOT], harmony[TONES]
    quality = 0
    for step in (2, 3, 4, 7, 10, 11):
        quality = 2 * quality + has(tones, root + step)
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
    tags[11], tags[12], tags[13] = within(cursor[STEP], 12), cursor[LAST_HELD], cursor[GAP]
    tags[14] = within((pitch - cursor[CENTRE]) // 2, 12) if pitch else 25
    tags[15] = (sung - root) % 12 if sung else 12
    tags[16] = (under - root) % 12 if under else 12
