"""The 46 songs of Shin et al. 2017, stored as 1,912 two-bar samples in C major.

Upstream names neither the songs' ends nor its feature rows, so those are constants here. The order
of the four parts is inferred from their order in songs and their mean pitch. The files give no
tempo. Notes overlap and sound together in places, and are kept so.
"""

import json
import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby, pairwise
from pathlib import Path

from scipy.io import loadmat

from topline.music.chord import chord_symbol, parse_chord
from topline.music.corpus import CorpusSong, Split
from topline.music.key import Key
from topline.music.song import BAR, SUNG_PARTS, ChordSpan, Note, Section, Song, merged_chords

_LAST_SAMPLES = (
    43, 85, 133, 183, 225, 265, 309, 349, 413, 471, 519, 560, 590, 628, 670, 712, 764, 792, 836,
    872, 918, 966, 1018, 1049, 1091, 1142, 1174, 1222, 1266, 1278, 1304, 1340, 1372, 1416, 1456,
    1484, 1536, 1576, 1632, 1683, 1707, 1752, 1805, 1857, 1891, 1911,
)  # fmt: skip
_CHORD_PAIRS = (
    "C;Em", "A#;F", "Dm;Em", "Dm;G", "Dm;C", "Am;Em", "F;C", "F;G", "Dm;F", "C;C", "C;E", "Am;G",
    "F;Em", "F;F", "G;G", "Am;Am", "Dm;Dm", "C;A#", "Em;F", "C;G", "G#;A#", "F;Am", "G#;Fm",
    "Am;Gm", "F;E", "Dm;Am", "Em;Em", "G#;G#", "Em;Am", "C;Am", "F;Dm", "G#;G", "F;A#", "Am;G#",
    "C;D", "G;Am", "Am;C", "Am;A#", "A#;G", "Am;F", "A#;Am", "E;Am", "Dm;E", "A;G", "Am;Dm",
    "Em;Dm", "C;F#m", "Am;D", "G#;Em", "C;Dm", "C;F", "G;C", "A#;A#", "Am;Caug", "Fm;G", "A;A",
)  # fmt: skip
_C_MAJOR = Key(0, minor=False)


def read(folder: Path) -> Iterator[CorpusSong]:
    rows = json.loads((folder / "data/music/data.json").read_bytes())["images"]
    two_hot = loadmat(folder / "data/music/data.mat")["feats"]
    pairs = two_hot[: len(_CHORD_PAIRS)].argmax(0)
    parts = two_hot[len(_CHORD_PAIRS) :].argmax(0)
    for number, (before, last) in enumerate(pairwise((-1, *_LAST_SAMPLES)), start=1):
        samples = range(before + 1, min(last + 1, len(rows)))
        if not samples:
            return
        sections = [
            Section(SUNG_PARTS[part], "ABCD"[part], 2 * len(list(run)))
            for part, run in groupby(parts[sample] for sample in samples)
        ]
        symbols = [s for sample in samples for s in _CHORD_PAIRS[pairs[sample]].split(";")]
        melody = [
            _note(word, 2 * BAR * place)
            for place, sample in enumerate(samples)
            for word in rows[sample]["sentences"][0]["tokens"]
        ]
        if max(note.end for note in melody) > len(symbols) * BAR:
            sections.append(Section("outro", "outro", 1))  # room for the last note to ring
        splits = [rows[sample]["split"] for sample in samples]
        song = Song(
            title=f"NeuralMelody {number:02}",
            key=str(_C_MAJOR),
            tempo=120,
            sections=sections,
            chords=merged_chords(
                ChordSpan(chord_symbol(parse_chord(symbol), _C_MAJOR), bar * BAR, BAR)
                for bar, symbol in enumerate(symbols)
            ),
            melody=sorted(melody, key=lambda note: note.start),
            # Upstream's split cuts through song 43; ours keeps songs whole.
            origin={
                "source": "neuralmelody",
                "assumed": ["tempo"],
                "upstream_training_bars": 2 * splits.count("train"),
            },
        )
        yield CorpusSong(f"{number:02}", _split(splits[0]), song)


def _split(upstream: str) -> Split:
    # Upstream's test rows are one-note placeholders, not music.
    return "train" if upstream == "train" else "validation" if upstream == "val" else "reserved"


def _note(word: str, offset: int) -> Note:
    """Read `pitch;position;length`, where times are in bars, such as `1&3/8`."""
    pitch, position, length = word.split(";")
    return Note(int(pitch), offset + _ticks(position), _ticks(length))


def _ticks(bars: str) -> int:
    return int(BAR * sum(map(Fraction, re.findall(r"[\d/]+", bars))))
