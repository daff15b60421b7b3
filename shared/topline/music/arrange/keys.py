"""The keyboard part: each chord in its groove, giving way to the melody's long notes."""

from collections.abc import Iterator
from functools import lru_cache

from topline.music.arrange.plan import Harmony
from topline.music.arrange.rhythm import strikes_within
from topline.music.arrange.track import PlayedNote
from topline.music.arrange.voicing import Voicing, voice
from topline.music.song import BEAT, SIXTEENTH, Note, Song

LONG_NOTE = BEAT  # a shorter note passes before a semitone against it is heard as wrong
_ACCENTED, _UNACCENTED = -8, -18  # velocity, from the bar's


def play_keys(song: Song, harmony: list[Harmony]) -> list[PlayedNote]:
    notes: list[PlayedNote] = []
    voicing: Voicing = ()
    low = high = 0
    for (chord, start, end, bar, held), sung in zip(harmony, _over(song, harmony), strict=True):
        if sung:  # through a rest, the keys keep the melody's place free
            pitches = [note.pitch for note in sung]
            low, high = min(pitches), max(pitches)
        voicing = voice(chord, voicing, low, high)
        if held:
            figure = tuple((i, start - bar.start, end - start, 0) for i in range(len(voicing)))
        else:
            figure = _figure(
                bar.groove.keys, song.meter, start - bar.start, end - bar.start, len(voicing)
            )
        played = [
            PlayedNote(voicing[i], bar.start + at, length, bar.velocity + accent)
            for i, at, length, accent in figure
        ]
        for long in sung:
            if long.duration >= LONG_NOTE and any(_rubs(p, long.pitch) for p in voicing):
                played = list(_giving_way(played, long))
        notes += played
    return notes


def _over(song: Song, harmony: list[Harmony]) -> Iterator[list[Note]]:
    """The melody notes that sound over each chord."""
    waiting = sorted(song.melody, key=lambda note: note.start, reverse=True)
    sounding: list[Note] = []
    for span in harmony:
        while waiting and waiting[-1].start < span.end:
            sounding.append(waiting.pop())
        sounding = [note for note in sounding if note.start + note.duration > span.start]
        yield sounding


@lru_cache(maxsize=4096)
def _figure(
    pattern: str, meter: str, start: int, end: int, voices: int
) -> tuple[tuple[int, int, int, int], ...]:
    """Voice, start, length and accent of each note. Broken chords ring, as under a pedal."""
    strikes = strikes_within(pattern, meter, start, end)
    pedal = any(sign.isdigit() for sign in pattern)
    again = [end] * voices
    figure = []
    for at, until, sign in reversed(strikes):
        for i in [min(int(sign), voices) - 1] if sign.isdigit() else reversed(range(voices)):
            accent = _ACCENTED if sign == "X" else _UNACCENTED
            figure.append((i, at, (again[i] if pedal else until) - at, accent))
            again[i] = at
    return tuple(reversed(figure))


def _rubs(pitch: int, other: int) -> bool:
    return (pitch - other) % 12 in (1, 11)


def _giving_way(played: list[PlayedNote], long: Note) -> Iterator[PlayedNote]:
    """A note a semitone from `long` stops before it, or else waits until it has resolved."""
    for note in played:
        if not _rubs(note.pitch, long.pitch) or note.end <= long.start or note.start >= long.end:
            yield note
        elif long.start - note.start >= SIXTEENTH:
            yield PlayedNote(note.pitch, note.start, long.start - note.start, note.velocity)
        elif note.end - long.end >= BEAT:
            yield PlayedNote(note.pitch, long.end, note.end - long.end, note.velocity - 10)
