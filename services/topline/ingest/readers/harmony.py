"""MusicXML's pitches and chord symbols."""

from lxml.etree import _Element as Element

from topline.music.chord import QUALITIES, Chord, nearest_quality
from topline.music.pitch import pitch_class

_STEPS = {letter: pitch_class(letter) for letter in "CDEFGAB"}
_KINDS = {
    "major": "", "minor": "m", "augmented": "aug", "diminished": "dim", "dominant": "7",
    "major-seventh": "maj7", "minor-seventh": "m7", "diminished-seventh": "dim7",
    "augmented-seventh": "7#5", "half-diminished": "m7b5", "major-minor": "mMaj7",
    "major-sixth": "6", "minor-sixth": "m6", "dominant-ninth": "9", "major-ninth": "maj9",
    "minor-ninth": "m9", "dominant-11th": "11", "major-11th": "maj9", "minor-11th": "m11",
    "dominant-13th": "13", "major-13th": "maj13", "minor-13th": "m13", "suspended-second": "sus2",
    "suspended-fourth": "sus4", "power": "5", "pedal": "5", "Italian": "7", "French": "7b5",
    "German": "7", "Tristan": "m7b5",
    # Outside the standard, but written by music21 and Wikifonia.
    "dominant-seventh": "7", "half-diminished-seventh": "m7b5", "minor-major": "mMaj7",
    "minor-major-seventh": "mMaj7", "augmented-ninth": "7#5", "maj69": "69",
    "suspended-fourth-seventh": "7sus4",
}  # fmt: skip
_DEGREES = (0, 2, 4, 5, 7, 9, 10)  # an added seventh is minor, as in a dominant chord
_FORMS_OF_DEGREE = {3: {3, 4}, 5: {6, 7, 8}, 7: {10, 11}}


def semitones(element: Element, prefix: str = "") -> float:
    """Above C, of a `pitch`, `root` or `bass`. Quarter tones give a fraction."""
    step = _STEPS[element.findtext(f"{prefix}step", "").strip().upper()]
    return step + float(element.findtext(f"{prefix}alter") or 0)


def chord_of(harmony: Element, transposition: int) -> Chord | None:
    """The nearest named chord as it sounds, or None for "no chord"."""
    kind, written_root = harmony.findtext("kind", "").strip(), harmony.find("root")
    if kind == "none" or written_root is None:
        return None
    quality = _KINDS.get(kind, "")
    if degrees := harmony.findall("degree"):
        quality = nearest_quality(_altered({step % 12 for step in QUALITIES[quality]}, degrees))
    root = bass = round(semitones(written_root, "root-"))
    if (written_bass := harmony.find("bass")) is not None:
        bass = round(semitones(written_bass, "bass-"))
    elif inversion := int(harmony.findtext("inversion") or 0):
        bass += QUALITIES[quality][inversion % len(QUALITIES[quality])]
    return Chord(root, quality, bass).transposed(transposition)


def _altered(steps: set[int], degrees: list[Element]) -> set[int]:
    for degree in degrees:
        number = int(degree.findtext("degree-value") or 1)
        natural = _DEGREES[(number - 1) % 7]
        action = degree.findtext("degree-type", "add").strip()
        if action != "add" or number == 5:
            steps -= _FORMS_OF_DEGREE.get(number, {natural})
        if action != "subtract":
            steps.add((natural + round(float(degree.findtext("degree-alter") or 0))) % 12)
    return steps
