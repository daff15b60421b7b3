"""The baseline sampler: the first paper's network as its own program runs it.

That is NumPy in float64, one note at a time, with 256 units and 2,083 words. The weights are
random, since they do not change the time.
"""

import time
from collections.abc import Callable

import numpy as np

_HIDDEN, _WORDS = 256, 2083


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of a few runs, which is the one that the rest of the machine disturbed least."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def baseline_seconds_a_note(notes: int = 2000) -> float:
    rng = np.random.default_rng(0)
    embedding = rng.normal(0, 0.1, (_WORDS, _HIDDEN))
    gates, out = (
        rng.normal(0, 0.1, (2 * _HIDDEN, 4 * _HIDDEN)),
        rng.normal(0, 0.1, (_HIDDEN, _WORDS)),
    )
    gate_bias, out_bias = np.zeros(4 * _HIDDEN), np.zeros(_WORDS)

    def sample() -> None:
        hidden, cell, word = np.zeros(_HIDDEN), np.zeros(_HIDDEN), 0
        for _ in range(notes):
            raw = np.concatenate([embedding[word], hidden]) @ gates + gate_bias
            admit, keep, show = (1 / (1 + np.exp(-raw[: 3 * _HIDDEN]))).reshape(3, _HIDDEN)
            cell = keep * cell + admit * np.tanh(raw[3 * _HIDDEN :])
            hidden = show * np.tanh(cell)
            logits = hidden @ out + out_bias
            running = np.exp(logits - logits.max()).cumsum()
            word = int(running.searchsorted(rng.random() * running[-1]))

    return cpu_seconds(sample) / notes
