"""Two bars as a piano roll of (PITCHES, STEPS), in C major or A minor, and back."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from topline.melody.sixteenths import BAR_SLOTS, Word
from topline.melody.word_lstm.sentences import MIDDLE

PITCHES, STEPS = 48, 2 * BAR_SLOTS
LOWEST = MIDDLE - PITCHES // 2


def image_of(words: Sequence[Word]) -> NDArray[np.float32]:
    """Nothing marks an onset, so repeated notes that touch become one line."""
    image = np.zeros((PITCHES, STEPS), np.float32)
    for start, pitch, length in words:
        if 0 <= pitch - LOWEST < PITCHES:
            image[pitch - LOWEST, start : start + length] = 1
    return image


def lines_in(images: NDArray[np.float32]) -> tuple[NDArray[np.int64], ...]:
    """The image, position, pitch and length of each line, in order.

    A sixteenth sounds if it holds half a pixel's brightness, at the pitch where it is brightest.
    """
    rows = np.where(images.sum(1) >= 0.5, images.argmax(1), -1)  # (images, STEPS)
    changes = np.diff(rows, prepend=-1, append=-1) != 0
    image, position = np.nonzero(changes[:, :-1] & (rows >= 0))
    _, last = np.nonzero(changes[:, 1:] & (rows >= 0))
    return image, position, rows[image, position] + LOWEST, last + 1 - position
