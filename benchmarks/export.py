"""The time that each format takes, and the loudness, balance and memory of the audio."""

import random
import time
import tracemalloc
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from benchmarks.report import Figure
from topline.export import FORMATS, export
from topline.export.audio import LOUDNESS, RATE, loudness, render_song
from topline.export.audio.mix import balanced_track
from topline.music.arrange import STYLES, arrange
from topline.music.form import parse_form
from topline.music.song import BAR, ChordSpan, Note, Song

_USUAL = "intro verse pre-chorus chorus interlude verse pre-chorus chorus bridge chorus x2 outro"
_SIZES = {"4 bars": "chorus:4", "76 bars": _USUAL, "512 bars": "verse:256 chorus:256"}


def _song(form: str, seed: int) -> Song:
    """A chord a bar, and about five notes a bar, half of them detached."""
    rng = random.Random(seed)
    song = Song(key="C major", tempo=100, sections=parse_form(form))
    symbols = ["C", "Dm7", "Em", "F", "G/B", "Am"]
    chords = [ChordSpan(rng.choice(symbols), at, BAR) for at in range(0, song.ticks, BAR)]
    melody = [
        Note(rng.choice([64, 65, 67, 69, 71, 72, 74, 76]), at, rng.choice([6, 12]))
        for section, start, end in song.spans()
        if section.sung
        for at in range(start, end, 12)
        if rng.random() < 5 / 8
    ]
    return replace(song, chords=chords, melody=melody)


def run() -> Iterator[Figure]:
    for name, format in FORMATS.items():
        export(_song("chorus:1", 0), name)
        for size, form in _SIZES.items():
            songs = [_song(form, seed) for seed in range(1 if format.is_audio else 5)]
            began = time.process_time()
            for song in songs:
                export(song, name)
            yield Figure(f"{name}, {size}", 1000 * (time.process_time() - began) / len(songs), "ms")
    tracemalloc.start()
    export(song := _song(_USUAL, 0), "wav")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Figure("memory for a minute of audio", peak / 1e6 / (song.seconds / 60), "MB")
    yield from _balance([replace(_song("verse chorus", 0), style=style) for style in STYLES])


def _balance(songs: list[Song]) -> Iterator[Figure]:
    """The worst case over songs that are half verse and half chorus."""
    errors, peaks, lifts, leads = [], [], [], []
    for song in songs:
        mix, middle = render_song(song), round(song.seconds / 2 * RATE)
        errors.append(abs(loudness(mix) - LOUDNESS))
        peaks.append(20 * np.log10(np.abs(mix).max() / 32767))
        lifts.append(loudness(mix[middle:]) - loudness(mix[:middle]))
        melody, *band = (balanced_track(track, song.tempo) for track in arrange(song))
        for half in (slice(middle), slice(middle, None)):
            leads += [loudness(melody[half]) - loudness(stem[half]) for stem in band]
    yield Figure(f"distance from {LOUDNESS:g} LUFS, worst style", max(errors), "LU")
    yield Figure("highest sample, worst style", max(peaks), "dBFS")
    yield Figure("chorus over verse, least of any style", min(lifts), "LU")
    yield Figure("melody over any other track, least of any style and part", min(leads), "LU")
