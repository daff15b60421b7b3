"""Songs as Shin et al. 2017 see them: two-bar samples, each a sentence of notes as words."""

from bisect import bisect_left
from collections.abc import Iterable
from statistics import fmean, median, pstdev
from typing import NamedTuple

from topline.music.corpus import CorpusSong
from topline.music.song import BAR, SIXTEENTH, Note, Section, Song, normalised

SAMPLE = 2 * BAR


class Window(NamedTuple):
    section: Section
    start: int
    end: int  # short of two bars at the end of a section with an odd number


def windows(song: Song) -> list[Window]:
    """The sung sections, in two-bar pieces that do not overlap."""
    return [
        Window(section, start, min(start + SAMPLE, end))
        for section, first, end in song.spans()
        if section.sung
        for start in range(first, end, SAMPLE)
    ]


def word_length(sixteenths: int) -> int:
    """Sixteenths below half a bar, eighths above, and at most a bar."""
    return max(sixteenths, 1) if sixteenths < 8 else min(sixteenths + sixteenths % 2, 16)


def samples(song: Song) -> list[tuple[Window, list[Note]]]:
    starts = [note.start for note in song.melody]
    return [
        (window, song.melody[bisect_left(starts, window.start) : bisect_left(starts, window.end)])
        for window in windows(song)
    ]


def corpus_statistics(corpus: Iterable[CorpusSong]) -> dict[str, float]:
    """The paper's Table 2 and its count of words, on songs moved to C major or A minor."""
    songs = bars = 0
    counts: list[int] = []
    pitches: list[int] = []
    lengths: list[int] = []
    words = set()
    for _, split, song in corpus:
        songs, bars = songs + 1, bars + song.bars
        trained_bars = song.origin.get("upstream_training_bars", song.bars * (split == "train"))
        for window, notes in samples(normalised(song)) if song.melody else ():
            counts += [len(notes)] if notes else []
            for note in notes:
                pitches.append(note.pitch)
                lengths.append(word_length(round(note.duration / SIXTEENTH)))
                if window.start < trained_bars * song.bar_ticks:
                    position = round((note.start - window.start) / SIXTEENTH)
                    words.add((note.pitch, position, lengths[-1]))
    totals: dict[str, float] = {"songs": songs, "bars": bars, "samples": len(counts)}
    if not counts:
        return totals
    return totals | {
        "mean notes": round(fmean(counts), 2),
        "sd notes": round(pstdev(counts), 2),
        "min notes": min(counts),
        "max notes": max(counts),
        "min pitch": min(pitches),
        "max pitch": max(pitches),
        "median pitch": median(pitches),
        "min sixteenths": min(lengths),
        "max sixteenths": max(lengths),
        "median sixteenths": median(lengths),
        "training words": len(words),
    }
