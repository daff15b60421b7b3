"""Chord labels in the syntax of Harte et al. 2005, such as `Bb:min7(11)/b3`."""

import re
from functools import cache

from topline.errors import InputError, quoted
from topline.music.chord import QUALITIES, Chord, nearest_quality, parse_chord
from topline.music.pitch import NOTE_NAME, pitch_class

_DEGREE = r"[#b]*\d+"
# Some POP909 labels lack their closing bracket, or end in a control character.
_LABEL = re.compile(rf"({NOTE_NAME}):(\w*)(?:\(([^)/]*)\)?)?(?:/({_DEGREE}))?")
_SHORTHANDS = {"hdim7": "m7b5", "1": "5", "": "5"}


@cache
def harte_chord(label: str) -> Chord | None:
    """The nearest named chord, or None for `N`, the label of no chord."""
    if label == "N":
        return None
    match = _LABEL.match(label)
    if not match:
        raise InputError("chords", f"{quoted(label)} is not a label such as C:maj or A:min7/b3")
    root_name, shorthand, added, bass = match.groups("")
    steps = list(QUALITIES[parse_chord("C" + _SHORTHANDS.get(shorthand, shorthand)).quality])
    steps += map(_semitones, re.findall(_DEGREE, added))
    root = pitch_class(root_name)
    return Chord(root, nearest_quality(steps), (root + _semitones(bass or "1")) % 12)


def _semitones(degree: str) -> int:
    step = (0, 2, 4, 5, 7, 9, 11)[(int(degree.lstrip("#b")) - 1) % 7]
    return step + degree.count("#") - degree.count("b")
