"""A small room, which spreads a mono mix into stereo and carries detached notes over rests."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from topline.cores import on_all_cores
from topline.export.audio.signal import FULL_SCALE, RATE, Samples, Wave, amplitude, convolved

_DECAY = 1.3  # seconds in which the echo falls by 60 dB
_FIRST_ECHO = RATE // 50
_WET = -11.0  # dB, in the middle of the spectrum
_TAIL = 40_000  # frames of echo
_SIZE = 1 << 17  # of the transforms
_PIECE = _SIZE - _TAIL  # frames of new sound in each, after the tail that still echoes
_AT_ONCE = 4  # NumPy transforms four rows side by side, at more than twice the speed of one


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

    def echo(first: int) -> None:
        starts = range(first, len(dry), _PIECE)[:_AT_ONCE]
        pieces = np.zeros((_AT_ONCE, _SIZE), np.float32)
        for piece, at in zip(pieces, starts, strict=False):
            heard = dry[max(at - _TAIL, 0) : at + _PIECE]
            piece[max(_TAIL - at, 0) :][: len(heard)] = heard * scale
        echoed = convolved(pieces, _response()[:, None], _SIZE)[..., _TAIL:]  # (2, pieces, frames)
        for wet, at in zip(echoed.swapaxes(0, 1), starts, strict=False):
            for channel, sound in zip(samples[at : at + _PIECE].T, wet, strict=True):
                channel[:] = np.rint(sound[: len(channel)].clip(-FULL_SCALE, FULL_SCALE))

    on_all_cores(echo, range(0, len(dry), _AT_ONCE * _PIECE))
    return samples
