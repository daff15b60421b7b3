"""The tracks that a song carries for the `learned` style, and the bars in which they still fit.

Tracks are written for one melody and one set of chords. Each bar keeps a checksum of those, so that
whatever changes a song, its band is never heard against notes that it did not know.
"""

import zlib
from collections.abc import Iterable
from itertools import accumulate, zip_longest

from topline.music.arrange.plan import Bar
from topline.music.arrange.rhythm import beats
from topline.music.arrange.track import PlayedNote
from topline.music.song import ChordSpan, Note, Song, merged_chords


def checksums(song: Song) -> list[int]:
    """For each bar, the sum of the CRC-32s of the notes and chords that sound in it."""
    length = song.bar_ticks
    changes = [length] + [0] * song.bars
    events: list[tuple[object, Note | ChordSpan]] = [(note.pitch, note) for note in song.melody]
    for name, event in events + [(span.symbol, span) for span in merged_chords(song.chords)]:
        checksum = zlib.crc32(f"{name} {event.start} {event.duration}".encode())
        changes[event.start // length] += checksum
        changes[-(-event.end // length)] -= checksum
    return [total % 2**32 for total in accumulate(changes[:-1])]


def unarranged_bars(song: Song) -> set[int]:
    """The bars, from 0, that have no stored tracks or have changed since those were written."""
    if not song.band:
        return set(range(song.bars))
    pairs = zip_longest(checksums(song), song.band.written_for[: song.bars])
    return {bar for bar, (now, then) in enumerate(pairs) if now != then}


def outside(song: Song, bars: set[int], notes: Iterable[Note], stop: int) -> list[Note]:
    """The notes that start before `stop` and in none of `bars`, ended where they reach either."""
    length, limit = song.bar_ticks, stop
    limits = {}
    for bar in reversed(range(song.bars)):
        limits[bar] = limit = min(limit, bar * length) if bar in bars else limit
    ends = ((note, min(note.end, limits.get(note.start // length, 0))) for note in notes)
    return [
        Note(note.pitch, note.start, end - note.start) for note, end in ends if end > note.start
    ]


def performed(song: Song, bars: list[Bar], notes: Iterable[Note], level: int) -> list[PlayedNote]:
    """At `level` from the bar's velocity, leaning on beats. A pitch struck again ends there."""
    length = song.bar_ticks
    stress = {beat.start: 0 for beat in beats(song.meter)} | {0: 6}
    played, again = [], dict[int, int]()
    for note in sorted(notes, key=lambda note: (note.start, note.pitch), reverse=True):
        number, at = divmod(note.start, length)
        if duration := min(note.end, again.get(note.pitch, note.end)) - note.start:
            velocity = bars[number].velocity + level + stress.get(at, -6)
            played.append(PlayedNote(note.pitch, note.start, duration, velocity))
        again[note.pitch] = note.start
    return played[::-1]
