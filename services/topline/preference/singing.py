"""From what the decoder says of each step to a melody that can be sung.

Each bar takes the likeliest rhythm that real hooks use. The pitches are then the line nearest to
the decoder's that stays in the key and the range, suits the chords and has no awkward leap.
"""

from collections.abc import Iterable

import numpy as np
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor

from topline.music.chord import parse_chord
from topline.music.key import Key
from topline.music.pitch import Range
from topline.music.song import SIXTEENTH, ChordSpan
from topline.preference.grid import HOLD, MIDDLE, REST, STEPS, Floats, Grids
from topline.preference.melody_vae import CLASSES, HEIGHT, SHARPNESS, SPREAD

BAR_STEPS = STEPS // 2
LEAST_USES = 3  # phrases that must have a rhythm before it is offered
FORBIDDEN = 1e6

# Costs, in squared semitones of departure from the decoder's line.
LEAPS = np.array([0.6, 0, 0, 0, 0, 0.1, 6, 0.6, 2, 2, 8, 12, 3])  # by semitones, to the octave
REPEATED_AGAIN = 1.2  # for each note beyond three in a row that the decoder puts on one pitch
OFF_CHORD, CLASH = 1.0, 2.5  # times a note's weight, which is 1 for a quaver on a weak beat
UNSETTLED_END = 2.0


def rhythm_choices(counts: Tensor, own: Grids) -> list[tuple[Tensor, Tensor]]:
    """For each bar, the (rhythms, BAR_STEPS) onsets on offer and their log priors.

    `own` holds the user's melodies, whose rhythms are on offer however rare they are.
    """
    choices = []
    for bar in (0, 1):
        uses = counts[:, BAR_STEPS + bar]
        usual = uses >= uses.max().clamp(max=LEAST_USES)
        usual &= counts[:, :BAR_STEPS].sum(1) >= (3, 1)[bar]
        theirs = torch.from_numpy(own[:, bar * BAR_STEPS : (bar + 1) * BAR_STEPS] >= 0)
        theirs = theirs[theirs.any(1)].float()
        priors = torch.cat([uses[usual].log() / 4, torch.ones(len(theirs))])
        choices.append((torch.cat([counts[usual, :BAR_STEPS], theirs]), priors))
    return choices


def pitch_costs(key: Key, chords: Iterable[ChordSpan]) -> Floats:
    """(STEPS + 1, 12): the cost of each pitch class at each step, then that of ending on it."""
    costs = np.full((STEPS + 1, 12), FORBIDDEN)
    costs[:, list(key.scale)] = 0
    costs[STEPS] = 0
    costs[STEPS, [(key.shift + 5) % 12, (key.shift + 11) % 12]] = UNSETTLED_END  # fa and ti
    costs[STEPS, key.triad] = -UNSETTLED_END / 2
    for span in chords:
        tones, row = parse_chord(span.symbol).tones, np.full(12, FORBIDDEN)
        row[list(key.scale)] = OFF_CHORD
        for tone in tones:
            row[(tone + 1) % 12] += CLASH - OFF_CHORD
            if tone not in key.scale:  # a borrowed tone makes both its neighbours sour
                row[[(tone - 1) % 12, (tone + 1) % 12]] += 2 * CLASH
        row[list(tones)] = 0
        costs[span.start // SIXTEENTH : min(span.end // SIXTEENTH, STEPS)] = row
        if span.end >= STEPS * SIXTEENTH:
            costs[STEPS] = np.minimum(row, CLASH)
    return costs


def sing(
    decoded: Tensor,
    lift: Floats,
    rhythms: list[tuple[Tensor, Tensor]],
    costs: Floats,
    voice: Range,
) -> Grids:
    """(n, STEPS, CHANNELS) to (n, STEPS), each melody raised by its `lift` in semitones."""
    rest, hold, onset = decoded[..., 0], decoded[..., 1], decoded[..., 2]
    odds = (onset - torch.maximum(rest, hold)).chunk(2, -1)
    bars = [
        onsets[torch.addmm(priors, bar, onsets.T).numpy().argmax(-1)]
        for bar, (onsets, priors) in zip(odds, rhythms, strict=True)
    ]
    grids: Grids = np.full((len(decoded), STEPS), REST, np.int8)
    _fill(grids, torch.cat(bars, -1).numpy(), decoded.numpy(), lift, costs, *voice)
    return grids


_FIRST_CLASS = CLASSES.start


@njit(cache=True)
def _fill(
    grids: Grids,
    onsets: NDArray[np.float32],
    decoded: NDArray[np.float32],
    lift: Floats,
    costs: Floats,
    low: int,
    high: int,
) -> None:
    for melody in range(len(grids)):
        starts, said = np.flatnonzero(onsets[melody]), decoded[melody]
        ends, wanted = np.empty_like(starts), np.empty(len(starts))
        for note, start in enumerate(starts):
            following = starts[note + 1] if note + 1 < len(starts) else STEPS
            end = start + 1
            while end < following and (end < start + 2 or said[end, 1] > said[end, 0]):
                end += 1
            # The corpus writes a singer's consonants as tiny rests, which a synthesiser hiccups on.
            ends[note] = following if following - end < 2 else end
            wanted[note] = _expected_pitch(said[start]) + lift[melody]
        line = _nearest_line(_within(wanted, low, high), starts, ends, costs, low, high)
        for note, start in enumerate(starts):
            grids[melody, start : ends[note]] = HOLD
            grids[melody, start] = line[note]


@njit(cache=True)
def _expected_pitch(step: NDArray[np.float32]) -> float:
    height = MIDDLE + SPREAD * step[HEIGHT]
    total = mass = 0.0
    for pitch in range(round(height) - 4, round(height) + 5):
        weight = np.exp(step[_FIRST_CLASS + pitch % 12] - SHARPNESS * (pitch - height) ** 2)
        total, mass = total + weight * pitch, mass + weight
    return total / mass


@njit(cache=True)
def _within(line: Floats, low: int, high: int) -> Floats:
    """The line slid into the range, and squeezed if need be: clipping would flatten its peaks."""
    bottom, span = line.min(), line.max() - line.min()
    kept = min(span, high - low)
    slid: Floats = min(max(bottom, low), high - kept) + (line - bottom) * (kept / max(span, 1e-9))
    return slid


@njit(cache=True)
def _nearest_line(
    wanted: Floats,
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    costs: Floats,
    low: int,
    high: int,
) -> NDArray[np.int64]:
    """Viterbi over the seven semitones round each wanted pitch."""
    notes, run = len(starts), 0
    lowest = np.rint(wanted).astype(np.int64) - 3
    best, came_from = np.zeros((notes, 7)), np.zeros((notes, 7), np.int64)
    for note, start in enumerate(starts):
        run = run + 1 if note and abs(wanted[note] - wanted[note - 1]) < 1 else 0
        weight = min(ends[note] - start, 6) / 2 * (2 if start % 8 == 0 else 1)
        for at in range(7):
            pitch, way = lowest[note] + at, np.inf if note else 0.0
            for before in range(7 if note else 0):
                leap = abs(pitch - lowest[note - 1] - before)
                cost = best[note - 1, before] + (LEAPS[leap] if leap < len(LEAPS) else 4.0 * leap)
                cost += REPEATED_AGAIN * max(run - 2, 0) * (leap == 0)
                if cost < way:
                    way, came_from[note, at] = cost, before
            fit = weight * costs[start, pitch % 12]
            fit += costs[STEPS, pitch % 12] * (note == notes - 1)
            outside = 100 * FORBIDDEN * (not low <= pitch <= high)
            best[note, at] = way + (pitch - wanted[note]) ** 2 + fit + outside
    at = int(best[-1].argmin())
    for note in range(notes - 1, -1, -1):
        lowest[note] += at
        at = came_from[note, at]
    return lowest
