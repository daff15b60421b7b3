"""Major and minor keys, and the move to C major or A minor in which the models work."""

import re
from functools import lru_cache
from typing import NamedTuple

from topline.errors import InputError, quoted
from topline.music.pitch import fifths_of, name_of, plain, spell

_MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
_KEY = re.compile(
    r"([a-g])(?:[ -]?(#|b|sharp|flat))?[\s:_-]*(major|minor|maj\.?|min\.?|m)?", re.IGNORECASE
)


class Key(NamedTuple):
    sharps: int  # of the key signature; flats are negative
    minor: bool

    @classmethod
    def on(cls, tonic: int, minor: bool) -> "Key":
        """The key on a pitch class, in its usual spelling."""
        return cls(spell(tonic + 3 * minor, -6 if minor else -5), minor)

    @property
    def tonic(self) -> int:
        return (self.shift + 9 * self.minor) % 12

    @property
    def shift(self) -> int:
        """Semitones, from -5 to 6, by which this key lies above C major or A minor."""
        return (self.sharps * 7 + 5) % 12 - 5

    @property
    def scale(self) -> tuple[int, ...]:
        """The pitch classes of the key signature."""
        return tuple((self.shift + step) % 12 for step in _MAJOR_SCALE)

    @property
    def triad(self) -> tuple[int, ...]:
        """The pitch classes of the tonic chord."""
        return tuple((self.tonic + step) % 12 for step in (0, 4 - self.minor, 7))

    def spell(self, pitch: int) -> int:
        """The spelling of a pitch in this key, as a place on the line of fifths."""
        return spell(pitch, self.sharps - (3 if self.minor else 4))

    def __str__(self) -> str:
        return f"{name_of(self.sharps + 3 * self.minor)} {'minor' if self.minor else 'major'}"


@lru_cache(maxsize=256)
def parse_key(text: str) -> Key:
    """Read `A minor`, `a minor`, `Am`, `F♯m`, `Bb`, `E flat major` or `Gb:maj`."""
    match = _KEY.fullmatch(plain(text))
    if not match:
        raise InputError("key", f"{quoted(text)} is not a key; write it as C major, F#m or Bb")
    letter, sign, mode = match.groups("")
    minor = mode == "m" or mode.lower().startswith("min")
    sign = {"sharp": "#", "flat": "b"}.get(sign.lower(), sign.lower())
    sharps = fifths_of(letter + sign) - 3 * minor
    return Key(sharps if abs(sharps) <= 7 else spell(sharps * 7, -5), minor)
