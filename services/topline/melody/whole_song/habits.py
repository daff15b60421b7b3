"""A song's habits: running means that tell one singer's way from another's."""

from typing import Any

import numpy as np

from topline.melody.kernel import inner
from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.whole_song.sheet import Records

PARALLEL = 4 * BAR_SLOTS  # how far back a phrase most often finds the one that it answers
BREATH = 3  # sixteenths of rest that end a phrase
# Each habit's usual value and spread, roughly as in POP909, in the order of `note_habits`.
_SCALES = {
    "legato": (0.45, 0.3),
    "breaths": (0.05, 0.05),
    "length": (2.2, 0.8),
    "gap": (2.7, 0.7),
    "offbeat": (0.22, 0.2),
    "leap": (2.4, 0.55),
    "repeated": (0.22, 0.11),
    "on chord": (0.66, 0.11),
    "on root": (0.22, 0.1),
    "long notes on chord": (0.75, 0.17),
    "familiar tune": (0.26, 0.13),
    "familiar rhythm": (0.2, 0.15),
    "parallel rhythm": (0.6, 0.17),
    "parallel tune": (0.3, 0.2),
    "faithful notes": (0.85, 0.13),
    "faithful lengths": (0.9, 0.1),
}
HABIT_NAMES = list(_SCALES)
HABITS = len(_SCALES)
PACE = [HABIT_NAMES.index(name) for name in ("length", "gap")]  # these fall as density rises
USUAL, SPREAD = np.array(list(_SCALES.values()), np.float32).T.copy()
_DOUBT = 3  # a habit starts at its usual value, which counts as this many notes


@inner
def note_habits(
    habits: Any,
    note: Records,
    last: Records,
    here: Records,
    before: Records,
    parallel: Records,
    tune: int,
    rhythm: int,
) -> None:
    """Count a note.

    `before` sounded at its place under the same label, and `parallel` four bars back. `tune` and
    `rhythm` are the longest runs up to it that have been sung before.
    """
    new, together = here.heard == 0, before.start == note.start - here.last_lag
    on_chord = 1.0 * (here.tones >> note.pitch % 12 & 1)
    answering = new and note.start - here.section_start >= PARALLEL
    in_step = parallel.start == note.start - PARALLEL
    # Each is a value, and whether it counts.
    observed = (
        (1.0 * (note.rest == 0), note.gap > 1),
        (1.0 * (note.rest >= BREATH), note.rest < BAR_SLOTS),
        (1.0 * min(note.length, 8), True),
        (1.0 * min(note.gap, 8), True),
        (1.0 * (note.start % 2), True),
        (1.0 * min(abs(note.pitch - last.pitch), 12), True),
        (1.0 * (note.pitch == last.pitch), True),
        (on_chord, here.tones > 0),
        (1.0 * (note.pitch % 12 == here.root), here.tones > 0),
        (on_chord, here.tones > 0 and note.length >= 4),
        (1.0 * (tune >= 4), new),
        (1.0 * (rhythm >= 8), new),
        (1.0 * (in_step and parallel.gap == note.gap), answering),
        (1.0 * (in_step and parallel.pitch == note.pitch), answering),
        (1.0 * (together and before.pitch == note.pitch), not new),
        (1.0 * (before.length == note.length), together and not new),
    )
    for habit, (value, counts) in enumerate(observed):
        if counts:
            habits[1, habit] += 1
            habits[0, habit] += (value - habits[0, habit]) / (habits[1, habit] + _DOUBT)
