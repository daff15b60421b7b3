"""A song repeats itself, so a note is as likely to be sung as its like in the other verses."""

import numpy as np
from numpy.typing import NDArray

from topline.ingest.score import PITCH, START, Notes
from topline.music.song import BAR

_LAGS = 6
_TRUST = 2  # in a perfect repeat, against a note's own chance


def with_echoes(notes: Notes, chances: NDArray[np.floating]) -> NDArray[np.float64]:
    """Each note's chance of being melody, averaged with its repeats'. No two notes are alike."""
    start = notes[:, START].astype(int)
    identity = start * 128 + notes[:, PITCH].astype(int)
    lags = _common_lags(identity[chances > 0.2])
    wanted = identity + 128 * np.concatenate([lags, -lags])[:, None]  # (lags, notes)
    echo = np.searchsorted(identity, wanted).clip(max=len(notes) - 1)
    found = identity[echo] == wanted
    # How much of the two bars around a note comes back with it, counting the melody most.
    weight = chances + 0.15
    sums = np.zeros((len(wanted) + 1, len(notes) + 1))
    np.cumsum(np.vstack([weight, weight * found]), axis=1, out=sums[:, 1:])
    around = (
        sums[:, np.searchsorted(start, start + BAR)] - sums[:, np.searchsorted(start, start - BAR)]
    )
    votes = _TRUST * found * np.square(np.square(around[1:] / (around[0] + 0.5)))
    return np.asarray((chances + (votes * chances[echo]).sum(0)) / (1 + votes.sum(0)))


def _common_lags(identity: NDArray[np.int_]) -> NDArray[np.int_]:
    """The ticks after which figures of three notes most often come again."""
    steps = np.diff(identity)
    figures = (steps[:-1] * 2**24 + steps[1:]) * 128 + identity[:-2] % 128
    order = np.argsort(figures, kind="stable")
    figures, starts = figures[order], identity[order] // 128
    waits = np.concatenate(
        [(starts[n:] - starts[:-n])[figures[n:] == figures[:-n]] for n in (1, 2, 3)]
    )
    lags, counts = np.unique(waits[waits >= 4 * BAR], return_counts=True)
    return np.asarray(lags[np.argsort(-counts, kind="stable")[:_LAGS]])
