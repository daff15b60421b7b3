"""Melodies as vectors whose Euclidean distance says how different they sound.

A vector holds the contour, the onsets and the rests, each blurred a little in time so that a note
sung slightly late is a small change; the pitches dwelt on, in any order; and the first and last
pitch. Raising a whole melody by a semitone moves it by about 1.
"""

import numpy as np
from scipy.fft import dct

from topline.preference.grid import MIDDLE, REST, STEPS, Floats, Grids, contour

AUDIBLE = 0.5  # about two quavers moved by a tone, or two notes added


def _blur(steps: float, terms: int) -> Floats:
    """(STEPS, terms): a Gaussian blur, kept as its first cosine terms."""
    gain = np.exp(-0.5 * (np.pi * steps * np.arange(terms) / STEPS) ** 2)
    blur: Floats = dct(np.eye(STEPS), norm="ortho")[:, :terms] * gain / np.sqrt(STEPS)
    return blur


_CONTOUR, _ONSETS, _RESTS = 0.65 * _blur(1, 16), 2.6 * _blur(0.4, STEPS), 2.5 * _blur(1, 12)
_DWELLING = 0.57 * _blur(1, 8)
_ENDS = 0.355


def sound_of(grids: Grids) -> Floats:
    """(n, STEPS) to (n, 70)."""
    line = contour(grids).astype(float) - MIDDLE
    pitch = [line @ _CONTOUR, np.sort(line) @ _DWELLING, _ENDS * line[:, [0, -1]]]
    return np.hstack([*pitch, (grids >= 0) @ _ONSETS, (grids == REST) @ _RESTS])


def distances(first: Floats, second: Floats) -> Floats:
    """(n, m), by one matrix product."""
    squares = np.einsum("ij,ij->i", first, first)[:, None] - first @ (2 * second.T)
    squares += np.einsum("ij,ij->i", second, second)
    apart: Floats = np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
    return apart


def audible_gaps(sounds: Floats, sound: Floats) -> Floats:
    """Distances from one melody, leaving out rests: a note cut short does not make a new melody."""
    notes = slice(-_RESTS.shape[1])
    return distances(sounds[:, notes], sound[None, notes])[:, 0]


def variety(sounds: Floats) -> float:
    """The mean distance between any two of some melodies."""
    return float(distances(sounds, sounds)[np.triu_indices(len(sounds), 1)].mean())
