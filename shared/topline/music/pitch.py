"""Note names and vocal ranges. A pitch is a MIDI number, and middle C is C4 = 60.

A spelling is a place on the line of fifths: C is 0, G is 1, F is -1 and F# is 6.
"""

import re
import unicodedata
from typing import NamedTuple

from topline.errors import InputError, quoted

NOTE_NAME = r"[A-Ga-g](?:##|bb|#|b)?"
LEAST_RANGE = 7  # semitones; a fifth holds five scale notes in every key
_LETTERS = "FCGDAEB"
_SIGNS = str.maketrans({"♯": "#", "♭": "b", "♮": "", "–": "-", "—": "-", "−": "-", "º": "°"})


def plain(text: str) -> str:
    """Typed text with its typographic signs and full-width forms made ordinary."""
    return unicodedata.normalize("NFKC", text.translate(_SIGNS)).strip()


def fifths_of(name: str) -> int:
    """The spelling of a name such as `Bb`."""
    return _LETTERS.index(name[0].upper()) - 1 + 7 * (name.count("#") - name[1:].count("b"))


def pitch_class(name: str) -> int:
    return fifths_of(name) * 7 % 12


def name_of(fifths: int) -> str:
    """The name of a spelling. Double sharps and flats give way to their plain equivalents."""
    if not -8 <= fifths <= 12:
        fifths += 12 if fifths < 0 else -12
    sharps, letter = divmod(fifths + 1, 7)
    return _LETTERS[letter] + ("#" * sharps or "b" * -sharps)


def spell(pitch: int, flattest: int) -> int:
    """The spelling of `pitch` among the twelve that start at `flattest`."""
    return flattest + (pitch * 7 - flattest) % 12


def pitch_name(pitch: int) -> str:
    return f"{name_of(spell(pitch, -3))}{pitch // 12 - 1}"


class Range(NamedTuple):
    """The lowest and highest pitch that a melody may use, both included."""

    low: int
    high: int

    def __str__(self) -> str:
        return f"{pitch_name(self.low)}-{pitch_name(self.high)}"


PIANO = Range(21, 108)
VOICES = {
    "soprano": Range(60, 81),
    "mezzo": Range(57, 77),
    "alto": Range(53, 74),
    "tenor": Range(48, 69),
    "baritone": Range(45, 65),
    "bass": Range(40, 60),
}
_PITCH = rf"({NOTE_NAME}\d|\d{{1,3}})"
_RANGE = re.compile(rf"{_PITCH}(?:\s*(?:-|\.\.+|:|,|to)\s*|\s+){_PITCH}", re.IGNORECASE)


def parse_range(text: str) -> Range:
    """Read `C4-C5`, `60-72` or the name of a voice."""
    typed = plain(text)
    if voice := VOICES.get(re.sub(r"(?<=mezzo)[- ]?soprano", "", typed.lower())):
        return voice
    match = _RANGE.fullmatch(typed)
    if not match:
        raise InputError(
            "range",
            f"{quoted(text)} is not a range; write it as C4-C5 or name a voice: "
            + ", ".join(VOICES),
        )
    low, high = map(_parse_pitch, match.groups())
    if low < PIANO.low or high > PIANO.high:
        raise InputError("range", f"{quoted(text)} leaves the piano; stay within {PIANO}")
    if high - low < LEAST_RANGE:
        raise InputError(
            "range", f"{quoted(text)} must rise by at least a fifth, low note first, as in C4-C5"
        )
    return Range(low, high)


def _parse_pitch(text: str) -> int:
    if text.isdigit():
        return int(text)
    letter, signs = text[0], text[1:-1].lower()
    return 12 * (int(text[-1]) + 1) + pitch_class(letter) + signs.count("#") - signs.count("b")
