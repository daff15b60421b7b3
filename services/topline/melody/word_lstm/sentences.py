"""Songs as the model reads them: for each window, a condition and a sentence of words."""

from bisect import bisect_left
from collections.abc import Sequence
from statistics import fmean

from topline.melody.sixteenths import BAR_SLOTS, Word, slot_of
from topline.melody.word_lstm.conditions import Condition, conditions
from topline.music.samples import word_length
from topline.music.song import Song

MIDDLE = 69  # the paper's median pitch; a melody is moved by octaves to lie nearest it


def octaves_to(pitch: float) -> int:
    """The whole octaves, in semitones, from the model's middle to `pitch`."""
    return 12 * round((pitch - MIDDLE) / 12)


def sentences(
    song: Song, words: Sequence[Word], bars: int = 2
) -> list[tuple[Condition, list[Word]]]:
    """Each window's words, with positions within it, and pitches and lengths as the model's."""
    starts = [word.start for word in words]
    held = [
        (c, words[bisect_left(starts, c.start) : bisect_left(starts, c.start + c.slots)])
        for c in conditions(song, bars)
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


def training_sentences(songs: Sequence[Song], bars: int = 2) -> list[tuple[Condition, list[Word]]]:
    """In training, notes may overlap and sound together, as in the paper."""
    return [pair for song in songs for pair in sentences(song, _every_word(song), bars)]


def _every_word(song: Song) -> list[Word]:
    return [
        Word(slot_of(note.start), note.pitch, min(slot_of(note.duration), BAR_SLOTS))
        for note in song.melody
    ]
