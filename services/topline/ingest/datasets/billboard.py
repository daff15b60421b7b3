"""The McGill Billboard chord charts: named sections and chords, with no melody.

A chart gives its tonic but not its mode, which is taken from the tonic chords. A song has one
metre, so an odd bar such as `(2/4)` becomes a whole one.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from topline.ingest.datasets.harte import harte_chord
from topline.music.chord import QUALITIES, Chord, chord_symbol
from topline.music.corpus import CorpusSong, normalised_title, split_by_title
from topline.music.key import Key
from topline.music.pitch import pitch_class
from topline.music.song import (
    BEAT,
    FASTEST,
    SLOWEST,
    ChordSpan,
    Part,
    Section,
    Song,
    merged_chords,
    ticks_in_bar,
)

# The first pattern that a section's name matches gives its part.
_PART_NAMES: tuple[tuple[str, Part], ...] = (
    (r"pre[- ]?chorus", "pre-chorus"),
    (r"intro|fade ?in", "intro"),
    (r"pre-verse", "interlude"),
    (r"verse", "verse"),
    (r"chorus|refrain", "chorus"),
    (r"bridge", "bridge"),
    (r"outro|coda|ending|fade ?out", "outro"),
    (r"", "interlude"),
)
_SECTION_HEAD = re.compile(r"(?:([A-Z])'*, *)?([a-z(][^,]*)?")


@dataclass
class _Passage:
    part: Part
    label: str
    tonic: int
    bars: list[list[Chord | None]] = field(default_factory=list)


def read(folder: Path) -> Iterator[CorpusSong]:
    seen = set()
    for path in sorted(folder.glob("billboard-2.0-salami_chords/*/salami_chords.txt")):
        song = read_chart(path.read_text(encoding="utf-8"))
        identity = normalised_title(song.title), normalised_title(song.origin["artist"])
        if identity not in seen:  # a song that charted twice was sampled twice
            seen.add(identity)
            yield CorpusSong(path.parent.name, split_by_title(song.title), song)


def read_chart(text: str) -> Song:
    header = dict(reversed(re.findall(r"^# (\w+): *(.*?)\s*$", text, re.MULTILINE)))
    passages, bar_seconds = _passages(text)
    bar_ticks = ticks_in_bar(header["metre"])
    keys = {passage.tonic: _key(passage.tonic, passages) for passage in passages}
    home = keys[passages[0].tonic]
    chords, time = [], 0
    for passage in passages:
        for bar in passage.bars:
            for place, chord in enumerate(bar):
                start, end = (time + bar_ticks * n // len(bar) for n in (place, place + 1))
                if chord:
                    symbol = chord_symbol(chord, keys[passage.tonic])
                    chords.append(ChordSpan(symbol, start, end - start))
            time += bar_ticks
    return Song(
        title=header["title"],
        key=str(home),
        tempo=min(max(round(60 * bar_ticks / BEAT / bar_seconds), SLOWEST), FASTEST),
        meter=header["metre"],
        sections=[
            Section(
                p.part, p.label, len(p.bars), None if keys[p.tonic] == home else str(keys[p.tonic])
            )
            for p in passages
        ],
        chords=merged_chords(chords),
        origin={"source": "billboard", "artist": header["artist"], "rule_labelled": ["mode"]},
    )


def _passages(text: str) -> tuple[list[_Passage], float]:
    """The chart's sections, and the usual length of a bar in seconds."""
    passages: list[_Passage] = []
    bar_seconds = []
    bars: list[list[Chord | None]] = []
    tonic, began = 0, 0.0
    for line in filter(str.strip, text.splitlines()):
        if line.startswith("#"):
            if line.startswith("# tonic:"):
                tonic = pitch_class(line.split(":")[1].strip())
            continue
        seconds, content = line.split("\t", 1)
        if bars:
            bar_seconds.append((float(seconds) - began) / len(bars))
        began, bars = float(seconds), []
        if "|" not in content:
            continue
        head, *cells, tail = content.split("|")
        times = re.match(r" *x(\d+)", tail)
        bars = [_bar(cell) for cell in cells] * (int(times[1]) if times else 1)
        letter, name = _SECTION_HEAD.findall(head)[0]
        if letter or not passages:
            part = next(part for pattern, part in _PART_NAMES if re.search(pattern, name))
            passages.append(_Passage(part, letter or "Z", tonic))
        elif passages[-1].tonic != tonic:
            passages.append(_Passage(passages[-1].part, passages[-1].label, tonic))
        passages[-1].bars += bars
    return passages, median(bar_seconds)


def _bar(cell: str) -> list[Chord | None]:
    """The chords that share a bar equally. A dot holds the chord before it."""
    chords: list[Chord | None] = []
    for token in cell.split():
        if token == ".":
            chords.append(chords[-1] if chords else None)
        elif not token.startswith("("):
            chords.append(harte_chord(token) if ":" in token else None)
    return chords


def _key(tonic: int, passages: list[_Passage]) -> Key:
    steps = [
        step
        for passage in passages
        if passage.tonic == tonic
        for bar in passage.bars
        for chord in bar
        if chord and chord.root == tonic
        for step in QUALITIES[chord.quality]
    ]
    return Key.on(tonic, minor=steps.count(3) > steps.count(4))
