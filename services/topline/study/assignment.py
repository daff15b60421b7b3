"""Who hears what. A study has numbered places, and each place has fixed trials.

A cell is a song under one condition. However many places are filled, counting from the first, no
cell has two answers more than another. A place that is given up goes to the next arrival.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import lcm
from random import Random

_HURRY = 5  # how much sooner a place is passed on once there are no new ones


def cells_of(
    place: int, trials: int, songs: int, conditions: int, seed: int
) -> list[tuple[int, int]]:
    """Different songs, each with its condition: a stretch of a Latin square."""
    # The songs are dealt anew whenever a square ends together with a place.
    deal, first = divmod(place * trials, lcm(songs * conditions, trials))
    order = _dealt(songs, seed, deal)
    laps = (divmod(at, songs) for at in range(first, first + trials))
    return [(order[index], (index + lap) % conditions) for lap, index in laps]


@lru_cache(maxsize=16)
def _dealt(songs: int, seed: int, deal: int) -> list[int]:
    return Random(f"{seed} {deal}").sample(range(songs), songs)


def next_place(unfilled: Sequence[tuple[int, float]], made: int, wanted: int, idle: float) -> int:
    """The place for an arrival, given each unfilled one with its holder's seconds of silence.

    Once all wanted places are out, an arrival most likely replaces someone whom the recruiter
    has seen leave.
    """
    if abandoned := [place for place, silence in unfilled if silence > idle]:
        return min(abandoned)
    place, silence = max(unfilled, key=lambda held: held[1], default=(made, 0))
    return place if made >= wanted and silence > idle / _HURRY else made
