"""What the players read and write: for each passage, its chords and everyone's notes by slot."""

from collections.abc import Iterator, Sequence
from functools import cache
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from topline.melody.kernel import kernel
from topline.melody.sixteenths import BAR_SLOTS, slot_of, slots_in, words_of
from topline.music.chord import parse_chord
from topline.music.song import PARTS, SIXTEENTH, Note, Section, Song, merged_chords

MELODY, BASS, KEYS, COUNTER = range(4)
PLAYERS = (BASS, KEYS, COUNTER)
LOWEST, HIGHEST = 28, 99  # pitches that the band has
VOICES = 5  # notes that one track may strike together
SLOTS = 8 * BAR_SLOTS  # of the longest passage
_MARGIN = 2 * BAR_SLOTS  # of empty slots after it, so that looking ahead needs no check
_MIDDLE = 73  # POP909's melodies lie round this pitch, and the band hears every melody there

# What is known of a slot. Sets of pitch classes are bit masks.
ROOT, CHORD_BASS, TONES, SINCE, UNTIL, ROOM = range(6)
# What is known of a passage. SHIFT is its key's.
LENGTH, PART, SHIFT = range(3)
PITCH, HELD = range(2)


class Passage(NamedTuple):
    section: Section
    start: int  # in slots, as is `length`
    length: int
    offset: int  # from the start of its section
    again: bool  # its part has been heard before, and left

    @property
    def end(self) -> int:
        return self.start + self.length


class Chart(NamedTuple):
    """Each array has a row for each passage."""

    facts: Any  # (3,)
    harmony: Any  # (slots, 6); ROOM is how long a note may last, and 0 where there is no chord
    struck: Any  # (tracks, slots, VOICES, 2): the notes that start, rising; pitch 0 is none
    sounding: Any  # (tracks, slots): pitch classes
    top: Any  # (tracks, slots): the highest pitch that sounds, or 0

    def rows(self, chosen: Any) -> "Chart":
        return Chart(*(array[chosen] for array in self))


def passages(song: Song) -> Iterator[Passage]:
    left: set[str] = set()
    part = song.sections[0].part
    for section, start, end in song.spans():
        if section.part != part:
            left.add(part)
        part, first, last = section.part, start // SIXTEENTH, end // SIXTEENTH
        for at in range(first, last, SLOTS):
            yield Passage(section, at, min(SLOTS, last - at), at - first, part in left)


def chart_of(song: Song, cut: Sequence[Passage]) -> Chart:
    """With the melody, and a band that has not played yet."""
    shape = len(cut), 1 + len(PLAYERS), SLOTS + _MARGIN
    chart = Chart(
        np.array(
            [(p.length, PARTS.index(p.section.part), song.key_of(p.section).shift) for p in cut]
        ),
        np.zeros((len(cut), shape[2], 6), np.int16),
        np.zeros((*shape, VOICES, 2), np.int8),
        np.zeros(shape, np.int16),
        np.zeros(shape, np.int8),
    )
    harmony, melody = _harmony(song), _melody(song)
    for row, passage in enumerate(cut):
        here, length = slice(passage.start, passage.end), passage.length
        chart.harmony[row, :length] = harmony[here]
        room = chart.harmony[row, :length, ROOM]
        np.minimum(room, np.arange(length, 0, -1), out=room)
        chart.struck[row, MELODY, :length, 0, PITCH], pitches = melody[:, here]
        chart.top[row, MELODY, :length] = pitches
        chart.sounding[row, MELODY, :length] = (pitches > 0) << pitches % 12
    return chart


def joined(charts: Sequence[Chart]) -> Chart:
    return Chart(*map(np.concatenate, zip(*charts, strict=True)))


def enter(chart: Chart, cut: Sequence[Passage], track: int, notes: Sequence[Note]) -> None:
    """Replace a track by these notes, as far as the band could have played them."""
    words = sorted((slot_of(n.start), n.pitch, max(slot_of(n.duration), 1)) for n in notes)
    table = np.array(words, np.int64).reshape(-1, 3)
    for row, passage in enumerate(cut):
        first, last = table[:, 0].searchsorted([passage.start, passage.end])
        _enter(chart, row, track, table[first:last] - (passage.start, 0, 0))


def notes_in(chart: Chart, cut: Sequence[Passage], track: int) -> list[Note]:
    struck = chart.struck[:, track]
    rows, slots, voices = np.nonzero(struck[..., PITCH])
    pitches, lengths = struck[rows, slots, voices].astype(int).T
    starts = np.array([passage.start for passage in cut])[rows] + slots
    columns = pitches, starts * SIXTEENTH, lengths * SIXTEENTH
    return list(map(Note, *(column.tolist() for column in columns)))


@kernel
def silence(chart: Chart, row: int, first: int, last: int) -> None:
    """Rub out the tracks from `first` to `last`."""
    for track in range(first, last + 1):
        chart.struck[row, track] = 0
        chart.sounding[row, track] = 0
        chart.top[row, track] = 0


@kernel
def voices_at(chart: Chart, row: int, track: int, slot: int) -> int:
    count = 0
    while slot >= 0 and count < VOICES and chart.struck[row, track, slot, count, PITCH]:
        count += 1
    return count


@kernel
def strike(chart: Chart, row: int, track: int, slot: int, pitch: int, length: int) -> None:
    voice = voices_at(chart, row, track, slot)
    chart.struck[row, track, slot, voice, PITCH] = pitch
    chart.struck[row, track, slot, voice, HELD] = length
    for later in range(slot, slot + length):
        chart.sounding[row, track, later] |= 1 << pitch % 12
        chart.top[row, track, later] = max(chart.top[row, track, later], pitch)


@kernel
def _enter(chart: Chart, row: int, track: int, words: Any) -> None:
    silence(chart, row, track, track)
    for word in range(len(words)):
        slot, pitch = words[word, 0], words[word, 1]
        room, voices = chart.harmony[row, slot, ROOM], voices_at(chart, row, track, slot)
        twice = voices and chart.struck[row, track, slot, voices - 1, PITCH] == pitch
        if room and voices < VOICES and LOWEST <= pitch <= HIGHEST and not twice:
            strike(chart, row, track, slot, pitch, min(words[word, 2], room))


def _harmony(song: Song) -> Any:
    harmony = np.zeros((slots_in(song), 6), np.int16)
    for span in merged_chords(song.chords):
        first, last = slot_of(span.start), slot_of(span.end)
        harmony[first:last, :SINCE] = _spelling(span.symbol)
        harmony[first:last, SINCE] = np.arange(last - first)
        harmony[first:last, UNTIL] = np.arange(last - first, 0, -1)
    slots = np.arange(len(harmony))
    gaps = np.append(slots[harmony[:, TONES] == 0], len(harmony))
    harmony[:, ROOM] = gaps[gaps.searchsorted(slots)] - slots
    harmony[:, SINCE:] = harmony[:, SINCE:].clip(max=BAR_SLOTS)
    return harmony


@cache
def _spelling(symbol: str) -> tuple[int, int, int]:
    chord = parse_chord(symbol)
    return chord.root, chord.bass, sum(1 << tone for tone in set(chord.tones))


def _melody(song: Song) -> Any:
    """(2, slots): the pitch that starts in each slot, and the one that sounds."""
    melody = np.zeros((2, slots_in(song)), np.int16)
    line, _ = words_of(song.melody, slots_in(song))
    octaves = round((_MIDDLE - fmean([word.pitch for word in line] or [_MIDDLE])) / 12)
    ends = {slot_of(note.start): slot_of(note.end) for note in song.melody}  # may outlast a word
    for start, pitch, length in line:
        heard = pitch + 12 * octaves
        heard = heard if 0 < heard < 128 else 60 + pitch % 12
        melody[0, start] = melody[1, start : max(ends.get(start, 0), start + length)] = heard
    return melody
