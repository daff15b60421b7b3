"""A small room, which spreads a mono mix into stereo and carries detached notes over rests."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from topline.export.audio.signal import FULL_SCALE, RATE, Samples, Wave, amplitude, convolved

_DECAY = 1.3  # seconds in which the echo falls by 60 dB
_FIRST_ECHO = RATE // 50
_WET = -11.0  # dB, in the middle of the spectrum
_TAIL = 40_000  # frames of echo
_SIZE = 1 << 18  # of the transforms


@cache
def _response() -> NDArray[np.complex64]:
    """(2, frequencies): the direct sound, and decaying noise without its rumble and hiss."""
    times = np.arange(_TAIL) / RATE
    echo = np.random.default_rng(0).standard_normal((2, _TAIL)) * amplitude(-60 / _DECAY) ** times
    echo[:, :_FIRST_ECHO] = 0
    echo *= amplitude(_WET) / np.linalg.norm(echo, axis=1, keepdims=True)
    hertz = np.fft.rfftfreq(_SIZE, 1 / RATE)
    band = hertz**2 / (hertz**2 + 200**2) / (1 + (hertz / 5000) ** 2)
    return np.asarray(1 + np.fft.rfft(echo, _SIZE) * band, np.complex64)


def in_room(dry: Wave) -> Samples:
    """The sound in stereo, at about half of full scale so that the echo has room."""
    samples = np.empty((len(dry), 2), np.int16)
    scale = FULL_SCALE / 2 / float(max(dry.max(), -dry.min(), 1e-9))
    carried = np.zeros((2, _TAIL), np.float32)
    for at in range(0, len(dry), _SIZE - _TAIL):
        block = dry[at : at + _SIZE - _TAIL]
        wet = convolved(block * scale, _response(), _SIZE)
        wet[:, :_TAIL] += carried
        carried = wet[:, -_TAIL:]
        for channel, sound in zip(samples[at : at + len(block)].T, wet, strict=True):
            channel[:] = np.rint(sound[: len(block)].clip(-FULL_SCALE, FULL_SCALE))
    return samples
