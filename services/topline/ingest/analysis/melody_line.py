"""The melody inside a part that also accompanies it: at each onset, a top note or none."""

import numpy as np
from numpy.typing import NDArray

from topline.ingest.analysis.echoes import with_echoes
from topline.ingest.analysis.network import Features, Network, columns, softmax
from topline.ingest.score import END, PITCH, START, VELOCITY, Notes
from topline.music.song import BAR, BEAT

NETWORK = Network("melody_line", 80, (1, 2, 4, 8, 16, 32, 1))
SLOTS = 4  # the notes of an onset that may be the melody, from the top
_AROUND = np.arange(1, 15)  # how many notes before and after a note are compared with it


def melody_line(notes: Notes) -> tuple[Notes, float]:
    """The melody's notes, and the mean probability of the choice made at each onset."""
    features, slots = onset_features(notes)
    logits = NETWORK.logits(features)
    logits[:, :SLOTS][slots < 0] = -np.inf
    chances = softmax(logits)
    rising, filled = chances[:, SLOTS - 1 :: -1], slots[:, ::-1] >= 0  # in the notes' own order
    rising[filled] = with_echoes(notes[slots[:, ::-1][filled]], rising[filled])
    chances[:, SLOTS] = 1 - rising.sum(1)
    choice = chances.argmax(1)
    sung = choice < SLOTS
    return notes[slots[sung, choice[sung]]], float(chances.max(1).mean())


def onset_features(notes: Notes) -> tuple[Features, NDArray[np.int_]]:
    """(onsets, features), alike in any key, and the index of the note in each slot, or -1."""
    # A pitch struck twice at once fills one slot, with its louder note.
    order = np.lexsort((notes[:, VELOCITY], notes[:, PITCH], notes[:, START]))
    identity = notes[order, START] * 128 + notes[order, PITCH]
    last = np.flatnonzero(np.append(np.diff(identity) > 0, True))
    kept, doubled = order[last], np.diff(last, prepend=-1) > 1
    start, _, pitch, velocity = notes[kept].T
    times, lowest, onset, count = np.unique(
        start, return_index=True, return_inverse=True, return_counts=True
    )
    top = lowest + count - 1
    centre = np.median(pitch[top])
    loudness = (velocity - velocity[top].mean()) / (velocity.std() + 4)
    gaps = np.diff(times, prepend=times[0] - BAR, append=times[-1] + BAR)
    places = top[:, None] - np.arange(SLOTS)
    filled = places >= lowest[:, None]
    below = np.where(np.arange(len(pitch)) > lowest[onset], pitch - np.roll(pitch, 1), 0)
    length = notes[kept, END] - start
    each = columns(
        np.ones(len(pitch)),
        doubled,
        (pitch - centre) / 8,
        np.log(length / 12),
        np.log(length / gaps[1:][onset]).clip(-2, 2),
        (np.log(length) - np.log(length[lowest][onset])).clip(-2, 2),
        abs(length - np.roll(length, 1)) < 1.5,
        loudness,
        loudness - np.maximum.reduceat(loudness, lowest)[onset],
        np.minimum(below, 24) / 8,
        below == 12,
        (pitch - np.roll(pitch[top], 1)[onset]).clip(-16, 16) / 8,
        (pitch - np.roll(pitch[top], -1)[onset]).clip(-16, 16) / 8,
        np.log(np.bincount(pitch[top].astype(int), minlength=128) / len(top) + 0.01)[
            pitch.astype(int)
        ]
        + 3,
        *_among_neighbours(notes[kept], loudness),
    )
    features = columns(
        (each[places.clip(0)] * filled[..., None]).reshape(len(times), -1),
        np.log(count),
        (pitch[lowest] - centre) / 16,
        loudness[lowest],
        np.log(gaps[:-1] / 12).clip(-2, 2),
        np.log(gaps[1:] / 12).clip(-2, 2),
        times[:, None] % BEAT == (0, 6, 12, 18),
        np.exp(-(times - times[0])[:, None] / (4 * BAR, 12 * BAR)),
        np.exp(-(times[-1] - times)[:, None] / (2 * BAR, 8 * BAR)),
        np.linspace(-1, 1, len(times)),
        np.full(len(times), velocity.std() < 1),
    )
    return features, np.where(filled, kept[places.clip(0)], -1)


def _among_neighbours(notes: Notes, loudness: NDArray[np.float64]) -> list[np.ndarray]:
    """How each note joins the likeliest notes before and after it, and what covers it."""
    start, end, pitch, _ = notes.T.astype(np.float32)
    rows = np.arange(len(notes))
    found, figure = [], pitch.astype(np.int64)
    for way in (-1, 1):
        near = (rows + way * _AROUND[:, None]).clip(0, len(notes) - 1)  # (neighbours, notes)
        wait, leap = way * (start[near] - start), pitch[near] - pitch
        rest = start[near] - end if way > 0 else start - end[near]
        distance = abs(leap) + wait / 6 + np.maximum(-rest, 0) / 3 + 99 * (wait == 0)
        best = distance.argmin(0), rows
        above = (rest < -1) & (wait > 0) & (leap > 0)
        found += [
            np.minimum(distance[best], 24) / 8,
            leap[best].clip(-12, 12) / 6,
            np.log1p(wait[best] / 6),
            np.tanh(rest[best] / 6),
            abs(loudness[near[best]] - loudness),
            np.log1p(above.sum(0)),
        ]
        figure = (figure * 256 + leap[best].astype(int)) * 1024 + wait[best].astype(int)
    # Sung figures come back, and an introduction's are first heard at the very start.
    _, first, which, times = np.unique(
        figure, return_index=True, return_inverse=True, return_counts=True
    )
    mean_loudness = np.bincount(which, loudness) / times
    return [
        *found,
        np.log(times)[which],
        np.exp(-(start[first] - start[0]) / (6 * BAR))[which],
        mean_loudness[which],
    ]
