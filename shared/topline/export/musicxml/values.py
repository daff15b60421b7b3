"""Note values: a bar's notes and rests cut into shapes that show the beat. Time is in ticks."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from topline.music.arrange.rhythm import Beat, beats
from topline.music.song import BEAT

_TYPES = ("64th", "32nd", "16th", "eighth", "quarter", "half", "whole")
# Each length, longest first, with its place in _TYPES and whether it is dotted.
_PLAIN = {
    ticks: (rank, dotted)
    for rank in range(6, 0, -1)
    for dotted in (True, False)
    if (ticks := (9 if dotted else 6) * 2**rank // 4) % 3 == 0
}
_TRIPLET = {16: (4, False), 12: (3, True), 8: (3, False), 6: (2, True), 4: (2, False)}
_TRIPLET |= {3: (1, True), 2: (1, False), 1: (0, False)}


class Value(NamedTuple):
    start: int
    end: int
    note: int | None  # an index into the bar's notes, or None for a rest
    rank: int
    dotted: bool
    triplet: tuple[int, int] | None  # the span of its bracket
    beams: tuple[str, ...] = ()

    @property
    def type(self) -> str:
        return _TYPES[self.rank]

    @property
    def flags(self) -> int:
        return 0 if self.note is None else max(0, _TYPES.index("quarter") - self.rank)


@lru_cache(maxsize=4096)
def values(notes: tuple[tuple[int, int], ...], meter: str) -> tuple[Value, ...]:
    """Fill one bar, given the start and end of each of its notes, which do not overlap."""
    felt = beats(meter)
    edges = {edge for note in notes for edge in note}
    triplets = [
        span for start, size in _units(felt, edges) for span in _triplets(start, size, edges)
    ]
    cuts = edges | {0, sum(felt[-1])} | {edge for span in triplets for edge in span}
    written = []
    for start, end in pairwise(sorted(cuts)):
        note = next((i for i, (a, b) in enumerate(notes) if a <= start < b), None)
        triplet = next(((a, b) for a, b in triplets if a <= start < b), None)
        shapes = _TRIPLET if triplet else _PLAIN
        while start < end:
            length = next(
                length
                for length in shapes
                if length <= end - start and (triplet or _reads(start, length, note is None, felt))
            )
            written.append(Value(start, start + length, note, *shapes[length], triplet))
            start += length
    by_beat = groupby(written, lambda value: _beat_at(value.start, felt))
    return tuple(value for _, group in by_beat for value in _beamed(list(group)))


def _beat_at(tick: int, felt: tuple[Beat, ...]) -> Beat:
    return felt[bisect_right(felt, tick, key=lambda beat: beat.start) - 1]


def _units(felt: tuple[Beat, ...], edges: set[int]) -> Iterator[tuple[int, int]]:
    """Spans that halve evenly: beats, the thirds of dotted ones, and pairs in quarter triplets."""
    paired = -1
    for beat, following in zip(felt, (*felt[1:], None), strict=True):
        inner = [edge - beat.start for edge in edges if 0 < edge - beat.start < 2 * BEAT]
        if beat.start == paired:
            continue
        if beat.in_three:
            yield from ((beat.start + i * beat.length // 3, beat.length // 3) for i in range(3))
        elif (
            following == (beat.start + BEAT, BEAT)
            and (beat.start % (2 * BEAT) == 0 or len(felt) % 2)
            and sorted(inner) == [16, 32]
        ):
            paired = beat.start + BEAT
            yield beat.start, 2 * BEAT
        else:
            yield beat


def _triplets(start: int, size: int, edges: set[int]) -> list[tuple[int, int]]:
    """The widest brackets that make every edge in a span writable."""
    inner = [edge - start for edge in edges if start < edge < start + size]
    if all(edge % 3 == 0 for edge in inner):
        return []
    half = size // 2
    if size == 3 or (half not in inner and all(edge % (size // 6) == 0 for edge in inner)):
        return [(start, start + size)]
    return _triplets(start, half, edges) + _triplets(start + half, half, edges)


def _reads(start: int, length: int, rest: bool, felt: tuple[Beat, ...]) -> bool:
    """Whether one shape may stand here without hiding a beat that a reader counts on."""
    beat, end = _beat_at(start, felt), start + length
    offset, last = start - beat.start, _beat_at(end - 1, felt)
    if length == beat.length and not offset:
        return True
    if last == beat:
        if beat.in_three and not rest:
            third = beat.length // 3
            return offset % third == 0 or offset % third + length <= third
        return not rest or (length % 9 != 0 and offset % length == 0)
    if any(other.length != BEAT for other in felt):
        return not offset and end == sum(last) and beat.length == last.length
    if rest:
        return len(felt) % 2 == 0 and length % 9 != 0 and start % length == 0
    if offset:  # a quarter or dotted quarter off the beat, within half a bar
        return offset == BEAT // 2 and length <= 36 and start // 48 == (end - 1) // 48
    return length != 36 or len(felt) != 4 or start != BEAT


def _beamed(beat: list[Value]) -> list[Value]:
    """One beam over a beat's short notes. It crosses rests, so detached notes read as a line."""
    joined = [i for i, value in enumerate(beat) if value.flags]
    if len(joined) < 2:
        return beat
    flags = [value.flags for value in beat] + [0]  # the last serves as neighbour to both ends
    for i in joined:
        beams = ["begin" if i == joined[0] else "end" if i == joined[-1] else "continue"]
        for level in range(2, flags[i] + 1):
            before, after = flags[i - 1] >= level, flags[i + 1] >= level
            if before or after:
                beams.append("continue" if before and after else "end" if before else "begin")
            else:
                beams.append("backward hook" if i == joined[-1] else "forward hook")
        beat[i] = beat[i]._replace(beams=tuple(beams))
    return beat
