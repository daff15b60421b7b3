"""The fitted structure models. Axis 0 is the mode, major then minor, where a shape says so."""

import io
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

SHIPPED = Path(__file__).with_name("arrays.npz")
Floats = NDArray[np.float64]


class Arrays(NamedTuple):
    # Form: a chain of blocks, each a run of one part. See `forms.block_state`.
    block_moves: Floats  # (blocks + 1, blocks + 1); the extra state is before and after the song
    block_bars: Floats  # (parts, lengths): the chance of each of `forms.LENGTHS` at a usual tempo
    # Chords: the two-fold HMM of Shin et al. 2017, section 3.2.
    start: Floats  # (mode, STATES)
    moves: Floats  # (mode, STATES, STATES)
    emissions: Floats  # (mode, STATES, OBSERVATIONS)
    songs_with: Floats  # (mode, STATES): how many training songs have the state
    bigram: Floats  # (mode, TRIADS, TRIADS): what rare pairs fall back on, and the HMM's baseline
    passing: Floats  # (slow or not, TRIADS, TRIADS, TRIADS): the second half of a bar between two
    # Harmonising: an HMM whose states are half bars' triads and which observes the melody.
    half_moves: Floats  # (mode, into the first or second half, TRIADS, TRIADS)
    tones: Floats  # (TRIADS, 12): the share of each pitch class sung over each triad

    def to_bytes(self) -> bytes:
        content = io.BytesIO()
        # Eight bits of each mantissa are plenty for a probability, and the rest compress away.
        bits = {name: a.astype(np.float32).view(np.uint32) for name, a in self._asdict().items()}
        arrays: dict[str, Any] = {k: (v & 0xFFFF8000).view(np.float32) for k, v in bits.items()}
        np.savez_compressed(content, **arrays)
        return content.getvalue()


def normalised_rows(weights: Floats) -> Floats:
    rows: Floats = weights / weights.sum(-1, keepdims=True)
    return rows


@cache
def shipped_arrays() -> Arrays:
    with np.load(SHIPPED, allow_pickle=False) as file:
        return Arrays(*(file[name].astype(np.float64) for name in Arrays._fields))
