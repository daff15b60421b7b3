"""Voice leading: the notes of each chord that move least and leave the melody its room."""

from functools import lru_cache
from itertools import pairwise
from operator import add

from topline.music.chord import QUALITIES, Chord

Voicing = tuple[int, ...]  # pitches, rising

_LOWEST, _HIGHEST = 45, 84
_MUDDY = 50  # below this, close notes blur
_CENTRE = 60


def _essential_tones(chord: Chord) -> list[int]:
    """At most four. The bass has the root, and a perfect fifth says least."""
    steps = list(QUALITIES[chord.quality])
    for spare in (7, 0):
        if len(steps) > 4 and spare in steps:
            steps.remove(spare)
    return sorted((chord.root + step) % 12 for step in steps)


@lru_cache(maxsize=1024)
def _choices(chord: Chord) -> tuple[Voicing, ...]:
    """Every close position in reach. A seventh chord may also leave its root to the bass."""
    tones = _essential_tones(chord)
    sets = [tones]
    if len(tones) == 4 and chord.root == chord.bass and chord.root in tones:
        sets.append([tone for tone in tones if tone != chord.root])
    choices: list[Voicing] = []
    for kept in sets:
        ladder = [pitch for pitch in range(_LOWEST, _HIGHEST + 1) if pitch % 12 in kept]
        size = max(3, len(kept))
        choices += [tuple(ladder[i : i + size]) for i in range(len(ladder) - size + 1)]
    return tuple(choices)


@lru_cache(maxsize=8192)
def _placing(chord: Chord, low: int, high: int) -> tuple[int, ...]:
    """The cost of each choice beside a melody that moves from `low` to `high`."""

    # The ear follows the top note, so keys rise above only a melody with no room beneath it.
    above = 12 * min(max(high - _MUDDY - 6, 0), 6)

    def cost(voicing: Voicing) -> int:
        crowding = sum(low - 1 <= pitch <= high + 1 for pitch in voicing)
        covering = above if voicing[-1] > high else 0
        mud = sum(max(0, _MUDDY - pitch) for pitch in voicing)
        rubs = sum(b - a == 1 for a, b in pairwise(voicing))
        drift = abs(sum(voicing) // len(voicing) - _CENTRE)
        return 24 * crowding + covering + 3 * mud + 8 * rubs + drift

    return tuple(map(cost, _choices(chord)))


@lru_cache(maxsize=8192)
def _moving(chord: Chord, previous: Voicing) -> tuple[int, ...]:
    """The semitones that the voices travel to each choice, the outer ones counted twice."""
    return tuple(
        sum(min(abs(pitch - before) for before in previous) for pitch in voicing)
        + abs(voicing[0] - previous[0])
        + abs(voicing[-1] - previous[-1])
        for voicing in _choices(chord)
    )


def voice(chord: Chord, previous: Voicing, low: int, high: int) -> Voicing:
    """The voicing to follow `previous`, clear of a melody from `low` to `high` (0 for none)."""
    costs = _placing(chord, low, high)
    if previous:
        costs = tuple(map(add, costs, _moving(chord, previous)))
    return _choices(chord)[costs.index(min(costs))]
