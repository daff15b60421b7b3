"""The bass line: each chord's bass note as it arrives, then the groove, then a step to the next."""

from itertools import zip_longest

from topline.music.arrange.plan import Harmony
from topline.music.arrange.rhythm import Strike, strikes_within
from topline.music.arrange.track import PlayedNote
from topline.music.song import Song

_LOWEST, _HIGHEST = 28, 45  # E1, a bass guitar's lowest string, to A2
_CENTRE = 36


def play_bass(song: Song, harmony: list[Harmony]) -> list[PlayedNote]:
    notes, pitch = [], _CENTRE
    for span, following in zip_longest(harmony, harmony[1:]):
        bar = span.bar
        pitch = _nearest(span.chord.bass, pitch)
        start, end = span.start - bar.start, span.end - bar.start
        if span.held:
            strikes: tuple[Strike, ...] = (Strike(start, end, "X"),)
        else:
            strikes = strikes_within(bar.groove.bass, song.meter, start, end)
        for at, until, sign in strikes:
            played = pitch
            if sign == "8":
                played += 12
            elif sign == "5":
                played = _fifth(span, pitch)
            elif sign == ">" and until == end and following and following.start == span.end:
                played = _lead_in(span, pitch, _nearest(following.chord.bass, pitch))
            velocity = bar.velocity + (6 if sign == "X" else -4)
            notes.append(PlayedNote(played, bar.start + at, until - at, velocity))
    return notes


def _nearest(tone: int, previous: int) -> int:
    """The octave of `tone` nearest the last note, drawn towards the middle of the neck."""
    low = _LOWEST + (tone - _LOWEST) % 12
    return low + 12 if low + 12 <= _HIGHEST and 2 * (low + 6) < previous + _CENTRE else low


def _fifth(span: Harmony, pitch: int) -> int:
    """A slash chord is written for its bass, which therefore stays."""
    if span.chord.bass != span.chord.root or (pitch + 7) % 12 not in span.chord.tones:
        return pitch
    return pitch + 7 if pitch + 7 <= _HIGHEST else pitch - 5


def _lead_in(span: Harmony, pitch: int, goal: int) -> int:
    """The scale note that bridges a leap, unless the chord has altered that note."""
    if abs(goal - pitch) < 3:
        return pitch
    scale, tones = span.bar.key.scale, span.chord.tones
    back = 1 if goal < pitch else -1
    allowed = scale if set(tones) <= set(scale) else tones
    return next((p for p in (goal + back, goal + 2 * back) if p % 12 in allowed), pitch)
