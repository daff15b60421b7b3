"""Chord symbols as MusicXML harmony elements."""

import re
from functools import lru_cache

from topline.music.chord import parse_chord
from topline.music.pitch import NOTE_NAME, plain

# Each quality as a MusicXML kind, then the degrees that it adds (+), drops (-) or alters (~).
# Readers disagree on the size of an added seventh, so none is added.
_KINDS = {
    "": "major",
    "m": "minor",
    "dim": "diminished",
    "aug": "augmented",
    "sus2": "suspended-second",
    "sus4": "suspended-fourth",
    "5": "power",
    "7": "dominant",
    "maj7": "major-seventh",
    "m7": "minor-seventh",
    "6": "major-sixth",
    "m6": "minor-sixth",
    "m7b5": "half-diminished",
    "dim7": "diminished-seventh",
    "mMaj7": "major-minor",
    "7sus4": "dominant -3 +4",
    "7sus2": "dominant -3 +2",
    "add9": "major +9",
    "madd9": "minor +9",
    "add11": "major +11",
    "madd11": "minor +11",
    "7b5": "dominant ~b5",
    "7#5": "dominant ~#5",
    "maj7#5": "major-seventh ~#5",
    "9": "dominant-ninth",
    "maj9": "major-ninth",
    "m9": "minor-ninth",
    "69": "major-sixth +9",
    "m69": "minor-sixth +9",
    "9sus4": "dominant-ninth -3 +4",
    "7b9": "dominant +b9",
    "7#9": "dominant +#9",
    "7#11": "dominant +#11",
    "7b13": "dominant +b13",
    "maj7#11": "major-seventh +#11",
    "11": "dominant-11th",
    "m11": "minor-11th",
    "13": "dominant-13th",
    "maj13": "major-13th",
    "m13": "minor-13th",
}
_TEXTS = {kind: quality for quality, kind in _KINDS.items()}
_DEGREE_TYPES = {"+": "add", "-": "subtract", "~": "alter"}
_NO_CHORD = '<root><root-step text="">C</root-step></root><kind text="N.C.">none</kind>'


def alteration(name: str) -> int:
    """Semitones by which the signs after the first character raise it."""
    return name.count("#") - name[1:].count("b")


def harmony(symbol: str | None, offset: int) -> str:
    """A symbol, or N.C. for None, `offset` ticks after the note that follows it in the file."""
    body = _chord(symbol) if symbol else _NO_CHORD
    return f"<harmony>{body}{f'<offset>{offset}</offset>' if offset else ''}</harmony>"


@lru_cache(maxsize=1024)
def _chord(symbol: str) -> str:
    chord = parse_chord(symbol)
    kind, *degrees = _KINDS[chord.quality].split()
    root, *bass = re.findall(rf"(?:^|/)({NOTE_NAME})", plain(symbol))
    # Degrees are printed after the kind, except where "7sus4" would become "7(no3)(add4)".
    named = "sus" in chord.quality
    return "".join(
        (
            _name("root", root),
            f'<kind text="{chord.quality if named else _TEXTS[kind]}">{kind}</kind>',
            _name("bass", bass[-1]) if chord.bass != chord.root else "",
            *(_degree(degree, not named) for degree in degrees),
        )
    )


def _name(tag: str, name: str) -> str:
    alter = f"<{tag}-alter>{alteration(name)}</{tag}-alter>" if alteration(name) else ""
    return f"<{tag}><{tag}-step>{name[0].upper()}</{tag}-step>{alter}</{tag}>"


def _degree(degree: str, printed: bool) -> str:
    return (
        f'<degree print-object="{"yes" if printed else "no"}">'
        f"<degree-value>{degree.lstrip('+-~#b')}</degree-value>"
        f"<degree-alter>{alteration(degree)}</degree-alter>"
        f"<degree-type>{_DEGREE_TYPES[degree[0]]}</degree-type></degree>"
    )
