"""Chord progressions as people type them."""

import re
from collections.abc import Mapping
from functools import lru_cache

from topline.errors import InputError, quoted
from topline.music.chord import NO_CHORD, Chord, chord_symbol, parse_chord
from topline.music.form import PART_NAME, parse_part
from topline.music.key import Key
from topline.music.pitch import plain
from topline.music.song import BAR, MAX_BARS, ChordSpan, Part, Song

Bar = tuple[Chord | None, Chord | None, Chord | None, Chord | None]  # the chord on each beat
Progressions = dict[Part | None, list[Bar]]  # None stands for every part that is not named
_HEADING = re.compile(rf"\b({PART_NAME})\s*[:=]", re.IGNORECASE)
_SEPARATOR = re.compile(r"[\s,;]+(?:[->→]+[\s,]+)?|-?[>→]|-(?=[A-G])")
_SHARES = {1: (0, 0, 0, 0), 2: (0, 0, 1, 1), 3: (0, 0, 1, 2), 4: (0, 1, 2, 3)}


def parse_progressions(chords: str | Mapping[str, str]) -> Progressions:
    """Read one progression for the whole song, or `verse: C G; chorus: F G` for some parts."""
    if isinstance(chords, str):
        opening, *named = _HEADING.split(plain(chords))
        pairs = list(zip(named[::2], named[1::2], strict=True))
    else:
        opening, pairs = "", list(chords.items())
    progressions: Progressions = {}
    if opening.strip() or not pairs:
        progressions[None] = parse_progression(opening)
    for name, text in pairs:
        part = parse_part(name, "chords")
        if part in progressions:
            raise InputError("chords", f"the {part} is given twice; give each part once")
        progressions[part] = parse_progression(text)
    return progressions


def parse_progression(text: str) -> list[Bar]:
    """Read `C G Am F`, a bar each, or `C | G Am | F . . G`, where chords share their bar."""
    cells = [
        [token for token in _SEPARATOR.split(cell) if token] for cell in plain(text).split("|")
    ]
    if len(cells) == 1:
        cells = [[token] for token in cells[0]]
    cells = [cell for cell in cells if cell]
    if not 0 < len(cells) <= MAX_BARS:
        raise InputError("chords", f"give from 1 to {MAX_BARS} bars of chords, such as C G Am F")
    bars: list[Bar] = []
    sounding: Chord | None = None
    for cell in cells:
        if len(cell) not in _SHARES:
            raise InputError(
                "chords", f"the bar {quoted(' '.join(cell))} has more than four chords; add a |"
            )
        if cell == ["%"] and bars:
            bars.append(bars[-1])
            continue
        shared = []
        for token in cell:
            if token not in (".", "/"):  # these hold the chord before
                sounding = None if token.upper() in NO_CHORD else parse_chord(token)
            shared.append(sounding)
        first, second, third, fourth = (shared[place] for place in _SHARES[len(cell)])
        bars.append((first, second, third, fourth))
    return bars


def repeated(bars: list[Bar], length: int, start: int = 0) -> list[Bar]:
    return [bars[(start + place) % len(bars)] for place in range(length)]


def chord_spans(bars: list[Bar], key: Key, start: int = 0, bar_ticks: int = BAR) -> list[ChordSpan]:
    beat_ticks = bar_ticks // 4
    beats = [chord for bar in bars for chord in bar]
    changes = [beat for beat, chord in enumerate(beats) if not beat or chord != beats[beat - 1]]
    return [
        ChordSpan(chord_symbol(chord, key), start + first * beat_ticks, (last - first) * beat_ticks)
        for first, last in zip(changes, [*changes[1:], len(beats)], strict=False)
        if (chord := beats[first])
    ]


def bars_of(song: Song) -> list[Bar]:
    """The chord at each quarter of each bar."""
    quarter = song.bar_ticks / 4
    beats: list[Chord | None] = [None] * (4 * song.bars)
    for span in song.chords:
        first, last = round(span.start / quarter), round(span.end / quarter)
        beats[first:last] = [parse_chord(span.symbol)] * (last - first)
    return list(zip(beats[::4], beats[1::4], beats[2::4], beats[3::4], strict=True))


def transposed(bars: list[Bar], semitones: int) -> list[Bar]:
    return [_transposed_bar(bar, semitones) for bar in bars]


@lru_cache(maxsize=4096)
def _transposed_bar(bar: Bar, semitones: int) -> Bar:
    first, second, third, fourth = (chord and chord.transposed(semitones) for chord in bar)
    return first, second, third, fourth
