"""A song's manner: its register, pace and habits, decided before its first note.

Left to itself, a model drifts: one stray rest or pitch looks like a habit, and becomes one. So each
song is written in the manner of a training song, which holds a few dozen averages and no notes.
"""

from typing import Any

import numpy as np

from topline.melody.whole_song.habits import HABITS, SPREAD
from topline.melody.whole_song.sheet import Records, Sheet, record
from topline.music.song import PARTS

MANNER = np.dtype([
    *record("tempo", "minor", "shift", kind=np.float32),  # of the song that had it
    *record("density", kind=np.float32),  # notes a sung bar
    *record("low", "high", kind=np.int32),
    ("heights", np.float32, len(PARTS)),  # the mean pitch of each part
    ("classes", np.float32, 12),  # how much each pitch class is used; 0 is never
    ("habits", np.float32, HABITS),
])  # fmt: skip


def manner_of(sheet: Sheet, habits: Any) -> Records:
    slots = sheet.slots[: sheet.setting["slots"]]
    notes = slots[slots["given_length"] > 0]
    pitches = notes["given_pitch"]
    # A part with few notes or none has the song's height.
    totals, counts = (np.bincount(notes["part"], w, len(PARTS)) for w in (pitches, None))
    shares = np.bincount(pitches % 12, minlength=12) / len(pitches)
    return np.array(
        (
            sheet.setting["tempo"],
            sheet.setting["minor"],
            slots["shift"][0],
            min(16 * len(notes) / max(slots["sung"].sum(), 16), 12),
            pitches.min(),
            pitches.max(),
            (totals + 8 * pitches.mean()) / (counts + 8),
            np.searchsorted((0, 0.015, 0.05), shares) / 3,
            habits,
        ),
        MANNER,
    )


def blurred(manner: Records, rng: np.random.Generator) -> Records:
    """An exact manner would name its training song, and invite learning that song by heart."""
    manner["habits"] += 0.15 * SPREAD * rng.standard_normal(HABITS)
    manner["heights"] += 0.4 * rng.standard_normal(len(PARTS))
    manner["density"] += 0.15 * rng.standard_normal()
    return manner
