"""How hard the band plays in each bar, where it stops, and the chords cut at barlines."""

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


def _energies(song: Song) -> list[tuple[int, int, int]]:
    parts = [section.part for section in song.sections]
    # A verse grows once the song has peaked or, where nothing will peak, after the first one.
    peak: Part = "chorus" if "chorus" in parts else "verse"
    energies = []
    for index, part in enumerate(parts):
        if part == "verse" and peak in parts[:index]:
            energies.append(_LATER_VERSE)
        elif part == "chorus" and part in parts[:index] and part not in parts[index + 1 :]:
            energies.append(_LAST_CHORUS)
        else:
            energies.append(_ENERGY[part])
    return energies


def plan_bars(song: Song, style: Style) -> list[Bar]:
    bars, length, energies = [], song.bar_ticks, _energies(song)
    for index, (section, start, _) in enumerate(song.spans()):
        level, first, last = energies[index]
        coming = energies[index + 1][0] if index + 1 < len(energies) else SPARSE
        groove, key = style.grooves[level], song.key_of(section)
        busy = level >= DRIVING and bool(groove.drums)
        for number in range(section.bars):
            left = section.bars - 1 - number
            if left:
                fill = int(busy and left >= 4 and (number + 1) % _PHRASE == 0)
            elif coming == SPARSE or not style.grooves[coming].drums:
                fill = 0
            else:
                fill = 2 if level < coming == FULL else 1
            crash = number % _PHRASE == 0 and left >= min(3, number) and busy
            velocity = first + (last - first) * number // max(1, section.bars - 1)
            bars.append(Bar(start + number * length, groove, velocity, key, crash, fill))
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
