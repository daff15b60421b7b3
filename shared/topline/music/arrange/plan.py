"""How hard the band plays in each bar, where it stops, and the chords cut at barlines."""

from itertools import groupby
from typing import NamedTuple

from topline.music.arrange.styles import Groove, Style
from topline.music.chord import Chord, parse_chord
from topline.music.key import Key
from topline.music.song import Part, Song, merged_chords

SPARSE, LIGHT, DRIVING, FULL = range(4)
# The groove of each part, and its velocity in its first and last bars.
_ENERGY: dict[Part, tuple[int, int, int]] = {
    "intro": (SPARSE, 74, 76),
    "verse": (LIGHT, 74, 76),
    "pre-chorus": (DRIVING, 76, 88),
    "chorus": (FULL, 92, 92),
    "bridge": (LIGHT, 72, 86),
    "interlude": (DRIVING, 84, 80),
    "outro": (LIGHT, 80, 70),
}
_LATER_VERSE = (DRIVING, 78, 80)
_LAST_CHORUS = (FULL, 95, 97)
_PHRASE = 8  # bars


class Bar(NamedTuple):
    start: int
    groove: Groove
    velocity: int
    key: Key
    crash: bool  # on its first beat
    fill: int  # beats at its end


class Harmony(NamedTuple):
    """A chord within one bar, or the last chord for as long as it is held."""

    chord: Chord
    start: int
    end: int
    bar: Bar
    held: bool


def _energies(song: Song) -> list[tuple[int, int]]:
    """The groove and velocity of each bar. Sections of one part in a row swell as one."""
    parts = [section.part for section in song.sections]
    # A verse grows once the song has peaked or, where nothing will peak, after the first one.
    peak: Part = "chorus" if "chorus" in parts else "verse"
    wanted = []
    for index, (part, section) in enumerate(zip(parts, song.sections, strict=True)):
        energy = _ENERGY[part]
        if part == "verse" and peak in parts[:index]:
            energy = _LATER_VERSE
        elif part == "chorus" and part in parts[:index] and part not in parts[index + 1 :]:
            energy = _LAST_CHORUS
        wanted += [energy] * section.bars
    energies = []
    for (level, first, last), run in groupby(wanted):
        bars = len(list(run))
        energies += [(level, first + (last - first) * i // max(1, bars - 1)) for i in range(bars)]
    return energies


def _arrivals(song: Song, levels: list[int]) -> set[int]:
    """The bars that the drummer leads into: each new part, and each long phrase of a loud one."""
    arrivals, bar, latest, part = set(), 0, 0, None
    for section in song.sections:
        if section.part != part or levels[bar] != levels[bar - 1] or bar - latest >= _PHRASE:
            arrivals.add(latest := bar)
        if levels[bar] >= DRIVING:
            for phrase in range(bar + _PHRASE, bar + section.bars - _PHRASE // 2 + 1, _PHRASE):
                arrivals.add(latest := phrase)
        bar, part = bar + section.bars, section.part
    return arrivals


def plan_bars(song: Song, style: Style) -> list[Bar]:
    energies, length = _energies(song), song.bar_ticks
    levels = [level for level, _ in energies]
    keys = [song.key_of(section) for section in song.sections for _ in range(section.bars)]
    marked = {
        bar
        for bar in _arrivals(song, levels)
        if levels[bar] > SPARSE and style.grooves[levels[bar]].drums
    }
    bars = []
    for bar, (level, velocity) in enumerate(energies):
        crash = bar in marked and level >= DRIVING
        fill = 0 if bar + 1 not in marked else 2 if level < levels[bar + 1] == FULL else 1
        bars.append(Bar(bar * length, style.grooves[level], velocity, keys[bar], crash, fill))
    return bars


def ending(song: Song) -> int:
    """The tick at which the groove stops and the last chord is left to ring."""
    length = song.bar_ticks
    last_note = max((note.start for note in song.melody), default=0)
    if song.chords and song.chords[-1].end > last_note - length:
        last = merged_chords(song.chords)[-1]
        return max(last.start, (last.end - length // 2) // length * length)
    return (last_note if song.melody else song.ticks - 1) // length * length


def plan_harmony(song: Song, bars: list[Bar], stop: int) -> list[Harmony]:
    harmony, length = [], song.bar_ticks
    for span in merged_chords(song.chords):
        chord, start = parse_chord(span.symbol), span.start
        while start < span.end:
            bar, held = bars[start // length], start >= stop
            end = span.end if held else min(span.end, bar.start + length)
            harmony.append(Harmony(chord, start, end, bar, held))
            start = end
    return harmony
