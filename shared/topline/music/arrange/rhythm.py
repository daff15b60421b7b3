"""The beats of any metre, and four-beat patterns laid over them."""

from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from topline.music.song import BAR, BEAT, parse_meter


class Beat(NamedTuple):
    start: int  # ticks from the barline
    length: int

    @property
    def in_three(self) -> bool:
        return self.length % 9 == 0  # a dotted quarter or a dotted eighth


class Strike(NamedTuple):
    start: int  # ticks from the barline
    end: int
    sign: str


@lru_cache
def beats(meter: str) -> tuple[Beat, ...]:
    """The beats as they are felt: 6/8 has two, 7/8 is 2+2+3, and 2/2 is felt in quarters."""
    count, unit = parse_meter(meter)
    tick = BAR // unit
    if unit <= 4:
        lengths = [BEAT] * (count * tick // BEAT)
    elif count == 1:
        lengths = [tick]
    elif count % 3 == 0:
        lengths = [3 * tick] * (count // 3)
    else:
        lengths = [2 * tick] * (count // 2 - 1) + [(2 + count % 2) * tick]
    return tuple(map(Beat, accumulate(lengths, initial=0), lengths))


def _roles(meter: str) -> list[int]:
    """For each beat of a bar, the beat of a four-beat pattern that it plays."""
    count = len(beats(meter))
    if meter in ("6/4", "9/4", "12/4"):
        return [0, 1, 3] + [2, 1, 3] * (count // 3 - 1)
    if count % 2:
        return ([0, 1, 3] + [2, 3] * count)[:count]
    return [beat % 4 for beat in range(count)]


@lru_cache(maxsize=1024)
def strikes(pattern: str, meter: str) -> tuple[Strike, ...]:
    """One bar of a pattern. In a dotted beat, running eighths go on running and others swing."""
    cells = pattern.split()
    running = all(cell[0] not in ".-" and cell[2] not in ".-" for cell in cells)
    signs: list[tuple[int, str]] = []
    for beat, role in zip(beats(meter), _roles(meter), strict=True):
        cell = cells[role]
        if beat.in_three:
            cell = cell[0] + cell[2 if running and cell[2] != ">" else 1] + cell[2]
        elif beat.length < BEAT:
            cell = cell[:: 2 * (BEAT // 2 // beat.length)]
        step = beat.length // len(cell)
        signs += [(beat.start + i * step, sign) for i, sign in enumerate(cell) if sign != "-"]
    signs.append((sum(beats(meter)[-1]), "."))
    return tuple(Strike(at, end, sign) for (at, sign), (end, _) in pairwise(signs) if sign != ".")


@lru_cache(maxsize=4096)
def strikes_within(pattern: str, meter: str, start: int, end: int) -> tuple[Strike, ...]:
    """The strikes under one chord. A chord is always struck as it arrives, on any tick."""
    whole = strikes(pattern, meter)
    later = [Strike(s.start, min(s.end, end), s.sign) for s in whole if start < s.start < end]
    due = [s.end for s in whole if s.start == start]
    until = min(*due, end) if due else later[0].start if later else end
    return (Strike(start, until, "X"), *later)
