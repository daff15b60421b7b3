"""The key of a song whose request names none."""

from collections.abc import Sequence
from random import Random

from topline.music.chord import Chord
from topline.music.key import Key, parse_key
from topline.music.request import MODES
from topline.music.song import Note

_USUAL = [Key(sharps, minor) for sharps in range(-4, 5) for minor in (False, False, True)]
_ALL = [
    Key.on(tonic, minor)
    for minor in (False, True)
    for tonic in (0, 7, 5, 2, 10, 9, 3, 4, 8, 11, 1, 6)
]


def choose_key(
    asked: str | None, chords: Sequence[Chord], hook: Sequence[Note], rng: Random
) -> Key:
    """The key that fits the user's chords and notes, or any usual one if there are none."""
    if asked and asked not in MODES:
        return parse_key(asked)
    keys = [k for k in (_ALL if chords or hook else _USUAL) if asked in (None, MODES[k.minor])]
    if not (chords or hook):
        return rng.choice(keys)
    return max(keys, key=lambda key: _chords_fit(key, chords) + _hook_fit(key, hook))


def _chords_fit(key: Key, chords: Sequence[Chord]) -> float:
    if not chords:
        return 0
    at_home = {chord: chord.transposed(-key.shift) for chord in set(chords)}
    tonic, dominant = (Chord(9, "m", 9), 4) if key.minor else (Chord(0, "", 0), 7)
    foreign = sum(
        tone not in key.scale
        and not (key.minor and moved.root == dominant and moved.triad().quality == "")
        for chord, moved in at_home.items()
        for tone in chord.tones
    )
    is_tonic = [at_home[chord].triad() == tonic for chord in chords]
    return -3 * foreign + 2 * is_tonic[0] + 1.5 * is_tonic[-1] + 2 * any(is_tonic) - key.minor / 2


def _hook_fit(key: Key, hook: Sequence[Note]) -> float:
    total = sum(note.duration for note in hook)
    return sum(
        note.duration
        / total
        * (2 * (note.pitch % 12 in key.triad) - 30 * (note.pitch % 12 not in key.scale))
        for note in hook
    )
