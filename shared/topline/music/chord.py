"""Chords and their symbols. Roots, basses and tones are pitch classes, with C as 0."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from topline.errors import InputError, quoted
from topline.music.key import Key
from topline.music.pitch import NOTE_NAME, name_of, pitch_class, plain, spell

# Semitones above the root. Simpler chords come first, and win ties in `nearest_quality`.
QUALITIES: dict[str, tuple[int, ...]] = {
    "": (0, 4, 7),
    "m": (0, 3, 7),
    "dim": (0, 3, 6),
    "aug": (0, 4, 8),
    "sus2": (0, 2, 7),
    "sus4": (0, 5, 7),
    "5": (0, 7),
    "7": (0, 4, 7, 10),
    "maj7": (0, 4, 7, 11),
    "m7": (0, 3, 7, 10),
    "6": (0, 4, 7, 9),
    "m6": (0, 3, 7, 9),
    "m7b5": (0, 3, 6, 10),
    "dim7": (0, 3, 6, 9),
    "mMaj7": (0, 3, 7, 11),
    "7sus4": (0, 5, 7, 10),
    "7sus2": (0, 2, 7, 10),
    "add9": (0, 4, 7, 14),
    "madd9": (0, 3, 7, 14),
    "add11": (0, 4, 7, 17),
    "madd11": (0, 3, 7, 17),
    "7b5": (0, 4, 6, 10),
    "7#5": (0, 4, 8, 10),
    "maj7#5": (0, 4, 8, 11),
    "9": (0, 4, 7, 10, 14),
    "maj9": (0, 4, 7, 11, 14),
    "m9": (0, 3, 7, 10, 14),
    "69": (0, 4, 7, 9, 14),
    "m69": (0, 3, 7, 9, 14),
    "9sus4": (0, 5, 7, 10, 14),
    "7b9": (0, 4, 7, 10, 13),
    "7#9": (0, 4, 7, 10, 15),
    "7#11": (0, 4, 7, 10, 18),
    "7b13": (0, 4, 7, 10, 20),
    "maj7#11": (0, 4, 7, 11, 18),
    "11": (0, 4, 7, 10, 14, 17),
    "m11": (0, 3, 7, 10, 14, 17),
    "13": (0, 4, 7, 10, 14, 21),
    "maj13": (0, 4, 7, 11, 14, 21),
    "m13": (0, 3, 7, 10, 14, 21),
}
NO_CHORD = frozenset({"N", "NC", "N.C", "N.C."})
_BY_LOWER_CASE = {name.lower(): name for name in QUALITIES} | {
    "maj": "",
    "maj6": "6",
    "2": "sus2",
    "4": "sus4",
    "add2": "add9",
    "madd2": "madd9",
    "add4": "add11",
    "aug7": "7#5",
    "7aug": "7#5",
    "augmaj7": "maj7#5",
}
_RESPELLINGS = [
    (re.compile(pattern), standard)
    for pattern, standard in (
        (r"[()\s]", ""),
        (r"[Δ△∆](?!\d)", "maj7"),
        (r"(?i:major|maj|ma(?=\d))|M(?![iI])|[Δ△∆]", "maj"),
        (r"^(?:(?i:minor|min|mi)|-)", "m"),
        (r"^[øØ]7?", "m7b5"),
        (r"^[°o]", "dim"),
        (r"(?<=\d)-(?=\d)", "b"),
        (r"(?<=\d)\+(?=\d)", "#"),
        (r"\+", "aug"),
        (r"6/9", "69"),
        (r"(?i:sus)$", "sus4"),
    )
]
_SYMBOL = re.compile(rf"({NOTE_NAME})(.{{0,16}}?)(?:/({NOTE_NAME}))?")


class Chord(NamedTuple):
    root: int
    quality: str  # a key of QUALITIES
    bass: int

    @property
    def tones(self) -> tuple[int, ...]:
        """The chord's pitch classes, root first. A foreign bass is not among them."""
        return tuple((self.root + step) % 12 for step in QUALITIES[self.quality])

    def transposed(self, semitones: int) -> "Chord":
        return Chord((self.root + semitones) % 12, self.quality, (self.bass + semitones) % 12)

    def triad(self) -> "Chord":
        """The root-position triad of a chord in C major or A minor.

        A chord without a third takes the one that this scale gives it.
        """
        steps = QUALITIES[self.quality]
        if 4 in steps:
            quality = "aug" if self.quality == "aug" else ""
        elif 3 in steps:
            quality = "dim" if 6 in steps else "m"
        else:
            quality = "m" if self.root in (2, 4, 9, 11) else ""
        return Chord(self.root, quality, self.root)


@lru_cache(maxsize=4096)
def chord_symbol(chord: Chord, key: Key) -> str:
    """The symbol for a chord, spelled as a chart in `key` would have it."""
    # Major chords off the scale are borrowed from the flat side; others lead up from a sharp.
    major = 4 in QUALITIES[chord.quality]
    root = spell(chord.root, key.sharps - (5 if major else 2))
    if not -6 <= root <= 10:  # charts write B and F, not Cb and E#
        root = spell(chord.root, -1)
    symbol = name_of(root) + chord.quality
    if chord.bass == chord.root:
        return symbol
    bass = spell(chord.bass, root - 6) if chord.bass in chord.tones else key.spell(chord.bass)
    return f"{symbol}/{name_of(bass)}"


@lru_cache(maxsize=4096)
def parse_chord(text: str) -> Chord:
    """Read a symbol such as `Am7`, `CM7`, `F♯m7♭5` or `G/B`."""
    if match := _SYMBOL.fullmatch(plain(text)):
        root, quality, bass = match.groups()
        for pattern, standard in _RESPELLINGS:
            quality = pattern.sub(standard, quality)
        if (known := _BY_LOWER_CASE.get(quality.lower())) is not None:
            return Chord(pitch_class(root), known, pitch_class(bass or root))
    raise InputError(
        "chords", f"{quoted(text)} is not a chord; write symbols such as C, F#m, Bbmaj7 or G/B"
    )


def nearest_quality(steps: Iterable[int]) -> str:
    """The named quality closest to some semitones above a root. Thirds count double."""
    wanted = {step % 12 for step in steps}

    def distance(quality: str) -> int:
        differing = wanted ^ {step % 12 for step in QUALITIES[quality]}
        return len(differing) + len(differing & {3, 4})

    return min(QUALITIES, key=distance)
