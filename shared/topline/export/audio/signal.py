"""The units of sound. Arrays are (frames,) in mono and (frames, 2) in stereo."""

import numpy as np
from numpy.typing import NDArray

RATE = 44100  # frames a second
FULL_SCALE = 32767  # of `Samples`

Wave = NDArray[np.float32]  # full scale is 1
Samples = NDArray[np.int16]


def amplitude(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def spectrum(sound: Wave, size: int) -> NDArray[np.complex64]:
    """The transform of the last axis, over `size`. Left unscaled, NumPy would work in float64."""
    return np.fft.rfft(sound, size, norm="forward").astype(np.complex64, copy=False)


def convolved(sound: Wave, response: NDArray[np.complex64] | Wave, size: int) -> Wave:
    """The last axis through a frequency response, circularly over `size` frames."""
    return np.fft.irfft(spectrum(sound * size, size) * response).astype(np.float32, copy=False)
