"""POP909 with the phrase labels of Dai et al. 2020: melody, chords, key and form as text files.

Upstream's letters say which phrases repeat and which are sung, but not which is the chorus, so
parts are rule-labelled (see `music.form.name_parts`).
"""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from topline.ingest.datasets.harte import harte_chord
from topline.music.chord import chord_symbol, parse_chord
from topline.music.corpus import CorpusSong, Split, split_by_digit
from topline.music.form import name_parts
from topline.music.key import Key, parse_key
from topline.music.song import (
    BAR,
    BEAT,
    SIXTEENTH,
    ChordSpan,
    Note,
    Part,
    Section,
    Song,
    merged_chords,
)

# The files give no metre. Some other source has each of these songs outside 4/4.
_DOUBTFUL_METER = frozenset({
    34, 62, 92, 102, 152, 172, 173, 176, 203, 215, 231, 254, 280, 328, 369, 584, 592, 624, 653,
    654, 662, 744, 749, 756, 770, 799, 809, 821, 855, 869, 872,
})  # fmt: skip
_SHARES_PASSAGES_WITH_103 = 101


def read(folder: Path) -> Iterator[CorpusSong]:
    for chart in sorted(folder.glob("POP909/*/finalized_chord.txt")):
        name = chart.parent.name
        yield CorpusSong(name, pop909_split(int(name)), read_song(chart.parent))


def pop909_split(number: int) -> Split:
    if number % 10 == 7 or number == _SHARES_PASSAGES_WITH_103:
        return "reserved"
    return split_by_digit(number)


def read_song(folder: Path, labels: str = "human_label1.txt") -> Song:
    keys = [parse_key(text) for text in (folder / "analyzed_key.txt").read_text().split()]
    melody = _melody((folder / "melody.txt").read_text())
    sections = _sections((folder / labels).read_text(), melody[-1].end if melody else 0)
    end = BAR * sum(section.bars for section in sections)
    origin: dict[str, object] = {"source": "pop909-structure", "rule_labelled": ["parts"]}
    if int(folder.name) in _DOUBTFUL_METER:
        origin["doubtful"] = ["meter"]
    song = Song(
        title=f"POP909 {folder.name}",
        key=str(keys[0]),
        tempo=int((folder / "tempo.txt").read_text()),
        sections=sections,
        chords=_chords((folder / "finalized_chord.txt").read_text(), keys[0], end),
        melody=melody,
        origin=origin,
    )
    if len(set(keys)) == 1:
        return song
    origin["rule_labelled"] = ["parts", "key changes"]
    origin["keys"] = [str(key) for key in keys]
    return _with_key_changes(song, keys)


def _melody(text: str) -> list[Note]:
    notes, time = [], 0
    for pitch, sixteenths in re.findall(r"(\d+) +(\d+)", text):
        duration = int(sixteenths) * SIXTEENTH
        if int(pitch) and duration:
            notes.append(Note(int(pitch), time, duration))
        time += duration
    return notes


def _chords(text: str, key: Key, end: int) -> list[ChordSpan]:
    spans, time = [], 0
    for label, beats in re.findall(r"^(\S+) \[.*\] (?:\d+)? (\d+)", text, re.MULTILINE):
        duration = min(int(beats) * BEAT, end - time)
        if (chord := harte_chord(label)) and duration:
            spans.append(ChordSpan(chord_symbol(chord, key), time, duration))
        time += duration
    return merged_chords(spans)


def _sections(text: str, melody_end: int) -> list[Section]:
    sections = []
    for place, (letter, bars) in enumerate(re.findall(r"([A-Za-z])(\d+)", text)):
        label = f"{letter}{place}" if letter in "Xx" else letter  # X and x never repeat
        if letter.isupper():
            sections.append(Section("verse", label, int(bars)))
        else:
            part: Part = "intro" if letter == "i" else "outro" if letter == "o" else "interlude"
            sections.append(Section(part, label, int(bars)))
    missing = -(-melody_end // BAR) - sum(section.bars for section in sections)
    if missing > 0:  # the last note rings past the labelled bars
        rung = sections.pop().bars if sections[-1].part == "outro" else 0
        sections.append(Section("outro", "o", rung + missing))
    return name_parts(sections)


def _with_key_changes(song: Song, keys: list[Key]) -> Song:
    """Upstream lists a song's keys but not where they change: give each section the best fit."""
    sections, current = [], keys[0]
    for section, start, end in song.spans():
        heard = [note.pitch % 12 for note in song.melody if start <= note.start < end]
        for span in song.chords:
            if start <= span.start < end:
                heard += parse_chord(span.symbol).tones
        fit = {key: sum(tone in key.scale for tone in heard) for key in (current, *keys)}
        current = max(fit, key=fit.__getitem__)
        sections.append(replace(section, key=None if current == keys[0] else str(current)))
    return replace(song, sections=sections)
