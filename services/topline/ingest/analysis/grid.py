"""Putting played notes on the grid of song ticks."""

import numpy as np
from numpy.typing import NDArray

from topline.ingest.score import END, PITCH, START, Notes, in_order
from topline.music.song import BEAT, SIXTEENTH

Floats = NDArray[np.float64]
# Each beat is divided in one way: its step in ticks, and how unlikely that way is, in nats.
_STEPS = np.array([6, 8, 3, 4, 2, 1])
_RARITY = np.array([0, 3, 6, 6, 14, 16])
_EXACT = 0.13  # ticks; a resolution such as 100 or 220 misses a triplet by less
_LOST_NOTE = 12  # nats


def _miss(ticks: Floats, *steps: int) -> Floats:
    """How far each time is from the nearest line of any of some grids."""
    return np.asarray(np.min([abs((ticks + s / 2) % s - s / 2) for s in steps], axis=0))


def beat_offset(notes: Notes) -> float:
    """How many ticks after the file's beats the music's beats fall; 0 unless the evidence is plain.

    A recording that was given a tempo map afterwards is often steady, yet beside the grid.
    """
    starts = notes[:, START]
    if len(notes) < 128:
        return 0
    turns = {step: np.exp(2j * np.pi * starts / step).mean() for step in (SIXTEENTH, BEAT // 3)}
    step = max(turns, key=lambda step: abs(turns[step]))
    if abs(turns[step]) < 0.3:
        return 0
    lag = float(np.angle(turns[step])) / (2 * np.pi) * step
    lag = float(lag + np.median((starts - lag + step / 2) % step - step / 2))
    # Long, low notes fall on beats.
    low = notes[:, PITCH] <= np.median(notes[:, PITCH])
    weight = np.minimum(notes[:, END] - starts, 2 * BEAT) * (0.3 + low)
    places = np.round((starts - lag) / step).astype(int) % (BEAT // step)
    strength = np.bincount(places, weight, BEAT // step)
    on_grid = abs(lag) < 0.5
    if strength[0] > (0.15 if on_grid else 0.6) * strength.max():
        return 0 if on_grid else lag
    return lag + step * int(strength.argmax())


def snap_starts(notes: Notes) -> tuple[Notes, int]:
    """One track with its notes starting on the grid, and how many of them moved.

    Each beat takes the division that best explains it, given how loosely the track is played.
    """
    starts = notes[:, START]
    snapped = starts.round()
    if _miss(starts, 3, 4).max() > _EXACT:
        spread = max(1.1 * np.quantile(_miss(starts, 6, 8), 0.7), 0.15)
        options = (starts / _STEPS[:, None]).round() * _STEPS[:, None]  # (grids, notes)
        cost = (options - starts) ** 2 / (2 * spread**2)
        follows = notes[:-1, END] <= starts[1:] + 0.3 * np.diff(starts)
        cost[:, 1:] += _LOST_NOTE * (follows & (np.diff(starts) > 1.5) & (np.diff(options) == 0))
        beats = np.maximum((starts + 1.5) // BEAT, 0).astype(int)
        by_beat = np.array([np.bincount(beats, row) for row in cost]) + _RARITY[:, None]
        if (by_beat[1] + 2 < by_beat[0]).sum() > (by_beat[0] + 6 < by_beat[1]).sum():
            by_beat[1] -= _RARITY[1] + 1  # the song moves in triplets
        snapped = options[by_beat.argmin(0)[beats], np.arange(len(starts))]
    moved = notes.copy()
    moved[:, START] = np.maximum(snapped, 0)
    moved[:, END] = moved[:, START] + np.maximum(notes[:, END] - starts, 0.5)
    return in_order(moved), int((abs(snapped - starts) > _EXACT).sum())


def written_ends(line: Notes) -> Floats:
    """Where the notes of a single line would end on paper. Players let go early, or overlap."""
    starts = line[:, START]
    room = np.append(np.diff(starts), np.inf)
    held = line[:, END] - starts
    beats = (starts // BEAT).astype(int)
    step = np.full(beats[-1] + 1, BEAT)
    np.gcd.at(step, beats, starts.astype(int))
    triplet = (step % 3 > 0)[beats]
    step = np.where(triplet, step[beats], np.gcd(step[beats], SIXTEENTH))
    ends = starts + np.minimum(held, room)
    on_grid = (_miss(ends, SIXTEENTH) <= _EXACT) | (
        abs(ends - (ends / step).round() * step) <= _EXACT
    )
    if on_grid.all():
        return np.asarray(np.maximum(ends.round(), starts + 1))
    joined = held > 0.4 * room
    gate = min(np.median(held[joined] / room[joined]), 1) if joined.any() else 1
    if joined.any() and gate == 1:
        held = held - max(np.median((held - room)[joined]), 0)
    ends = starts + held / gate
    step = np.where(ends < (beats + 1) * BEAT, step, SIXTEENTH)
    ends = np.maximum((ends / step).round(), starts // step + 1) * step
    return np.asarray(
        starts + np.where(held / gate > 0.88 * room, room, np.minimum(ends - starts, room))
    )
