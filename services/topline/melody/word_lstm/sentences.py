"""Songs as the model reads them: for each two bars, a condition and a sentence of words."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

from topline.melody.sixteenths import BAR_SLOTS, Word, slot_of
from topline.music.chord import QUALITIES, Chord, parse_chord
from topline.music.samples import windows, word_length
from topline.music.song import BAR, SIXTEENTH, SUNG_PARTS, Song

MIDDLE = 69  # the paper's median pitch; a melody is moved by octaves to lie nearest it
_QUALITIES = list(QUALITIES)[:4]  # major, minor, diminished, augmented
Pair = tuple[int, int]  # two triads, each as 12 * quality + root


class Condition(NamedTuple):
    start: int  # in slots
    slots: int
    shift: int  # sounding pitch less model pitch, octaves aside
    section: int
    part: int
    pair: Pair


def triad_chord(triad: int) -> Chord:
    return Chord(triad % 12, _QUALITIES[triad // 12], triad % 12)


@cache
def _triad(symbol: str, shift: int) -> int:
    chord = parse_chord(symbol).transposed(-shift).triad()
    return 12 * _QUALITIES.index(chord.quality) + chord.root


def conditions(song: Song) -> list[Condition]:
    """A bar's chord is the one that sounds longest in it, or the tonic if none does."""
    starts = [span.start for span in song.chords]
    sections = [start for _, start, _ in song.spans()]
    tonic = 21 if song.key.endswith("minor") else 0

    def triad(start: int, end: int, shift: int) -> int:
        longest, symbol = 0, None
        for span in song.chords[max(bisect_left(starts, start) - 1, 0) : bisect_left(starts, end)]:
            if (ticks := min(span.start + span.duration, end) - max(span.start, start)) > longest:
                longest, symbol = ticks, span.symbol
        return _triad(symbol, shift) if symbol else tonic

    found = []
    for section, start, end in windows(song):
        shift, middle = song.key_of(section).shift, min(start + BAR, end)
        first = triad(start, middle, shift)
        found.append(
            Condition(
                start // SIXTEENTH,
                (end - start) // SIXTEENTH,
                shift,
                bisect_left(sections, start + 1) - 1,
                SUNG_PARTS.index(section.part),
                (first, triad(middle, end, shift) if middle < end else first),
            )
        )
    return found


def octaves_to(pitch: float) -> int:
    """The whole octaves, in semitones, from the model's middle to `pitch`."""
    return 12 * round((pitch - MIDDLE) / 12)


def sentences(song: Song, words: Sequence[Word]) -> list[tuple[Condition, list[Word]]]:
    """Each window's words, with positions within it, and pitches and lengths as the model's."""
    starts = [word.start for word in words]
    held = [
        (c, words[bisect_left(starts, c.start) : bisect_left(starts, c.start + c.slots)])
        for c in conditions(song)
    ]
    octaves = octaves_to(fmean([w.pitch - c.shift for c, own in held for w in own] or [MIDDLE]))
    return [
        (
            c,
            [
                Word(w.start - c.start, w.pitch - c.shift - octaves, word_length(w.length))
                for w in own
            ],
        )
        for c, own in held
    ]


def every_word(song: Song) -> list[Word]:
    """The melody for training, where notes may overlap and sound together as in the paper."""
    return [
        Word(slot_of(note.start), note.pitch, min(slot_of(note.duration), BAR_SLOTS))
        for note in song.melody
    ]
