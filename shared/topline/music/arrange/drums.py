"""The drum part: the groove, a fill into each section, a crash on arrival and one to end."""

from functools import lru_cache

from topline.music.arrange.plan import Bar
from topline.music.arrange.rhythm import beats, strikes
from topline.music.arrange.styles import Drum, Style
from topline.music.arrange.track import PlayedNote
from topline.music.song import BEAT, SIXTEENTH, Song

_ACCENTS = {"X": 8, "x": -6, "o": -22}  # velocity, from the bar's
_TIMEKEEPERS = (Drum.HAT, Drum.OPEN_HAT, Drum.RIDE)
_HURRIED = 140  # quarter notes a minute, above which fills are in eighths


def play_drums(song: Song, style: Style, bars: list[Bar], stop: int) -> list[PlayedNote]:
    notes: list[PlayedNote] = []
    step = 2 * SIXTEENTH if song.tempo > _HURRIED else SIXTEENTH
    for bar in bars:
        hits = _hits(
            tuple(bar.groove.drums.items()), song.meter, bar.crash, bar.fill, style.fill, step
        )
        start, left = bar.start, stop - bar.start
        notes += [
            PlayedNote(drum, start + at, min(SIXTEENTH, left - at), bar.velocity + accent)
            for at, drum, accent in hits
            if at < left
        ]
    if notes:
        ring, velocity = min(4 * BEAT, song.ticks - stop), bars[stop // song.bar_ticks].velocity
        notes += [PlayedNote(int(drum), stop, ring, velocity) for drum in (Drum.KICK, Drum.CRASH)]
    return notes


@lru_cache(maxsize=1024)
def _hits(
    lanes: tuple[tuple[Drum, str], ...],
    meter: str,
    crash: bool,
    fill_beats: int,
    fill: tuple[Drum, ...],
    step: int,
) -> tuple[tuple[int, int, int], ...]:
    """Tick, drum and accent of each hit in one bar."""
    felt = beats(meter)
    end = sum(felt[-1])
    fill_beats = min(fill_beats, len(felt) // 2)
    fill_from = felt[-fill_beats].start if fill_beats else end
    hits = [
        (at, int(drum), _ACCENTS[sign])
        for drum, pattern in lanes
        for at, _, sign in strikes(pattern, meter)
        # Hands that play the fill or the crash have left the groove; the foot has not.
        if drum == Drum.KICK
        or (at < fill_from and not (crash and at == 0 and drum in _TIMEKEEPERS))
    ]
    if crash:
        hits.append((0, int(Drum.CRASH), 0))
    roll = range(fill_from, end, step)
    for index, at in enumerate(roll):
        hits.append((at, int(fill[index * len(fill) // len(roll)]), 20 * index // len(roll) - 16))
    return tuple(sorted(hits))
