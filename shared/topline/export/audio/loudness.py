"""Loudness as ITU-R BS.1770 defines it, and a limiter that reaches a loudness without clipping."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from topline.cores import on_all_cores
from topline.export.audio.signal import FULL_SCALE, RATE, Samples, Wave, amplitude, spectrum

HOP = RATE // 10  # the standard measures 400 ms at a time, every 100 ms
CEILING = -2.0  # dBFS; MP3 coding overshoots by up to about 1 dB
_BLOCK = 50 * HOP
_STEP = HOP // 30  # frames from one setting of the limiter to the next
_REACH = 6  # steps over which the limiter closes before a peak, and opens after it
_RAMP = np.arange(_STEP, dtype=np.float32) / _STEP
# The standard's two K-weighting stages at 48 kHz, as numerator and denominator.
_STAGES = (
    (
        (1.53512485958697, -2.69169618940638, 1.19839281085285),
        (1.0, -1.69065929318241, 0.73248077421585),
    ),
    ((1.0, -2.0, 1.0), (1.0, -1.99004745483398, 0.99007225036621)),
)

Powers = NDArray[np.float64]


def loudness(sound: Wave | Samples) -> float:
    """Integrated loudness in LUFS, or minus infinity for silence."""
    return _gated(_powers(sound))


def _powers(sound: Wave | Samples) -> Powers:
    """The K-weighted mean square of each hop, summed over channels, by Parseval's theorem."""
    z = np.exp(2j * np.pi * np.fft.rfftfreq(HOP, 1 / RATE) / 48000)
    response = np.prod([np.polyval(b, z) / np.polyval(a, z) for b, a in _STAGES], axis=0)
    scale = FULL_SCALE if sound.dtype == np.int16 else 1
    weights = np.repeat(2 * np.abs(response) ** 2 / scale**2, 2).astype(np.float32)

    def of_block(at: int) -> Powers:
        hops = np.array([_rows(one, HOP) for one in np.atleast_2d(sound[at : at + _BLOCK].T)])
        squares = np.square(spectrum(hops, HOP).view(np.float32))
        return np.asarray(np.einsum("chf,f->h", squares, weights), float)

    return np.concatenate([[], *on_all_cores(of_block, range(0, len(sound), _BLOCK))])


def _rows(block: Wave | Samples, width: int) -> Wave:
    rows = np.zeros((-(-block.size // width), width), np.float32)
    rows.ravel()[: block.size] = block.ravel()
    return rows


def _gated(powers: Powers) -> float:
    blocks = sliding_window_view(np.pad(powers, (0, max(0, 4 - len(powers)))), 4).mean(axis=1)
    blocks = blocks[blocks > 10 ** ((-70 + 0.691) / 10)]
    if not len(blocks):
        return -np.inf
    return float(10 * np.log10(blocks[blocks > blocks.mean() / 10].mean()) - 0.691)


def normalise(samples: Samples, target: float) -> None:
    """Bring stereo samples to `target` LUFS in place, with no peak above CEILING."""
    powers = _powers(samples)
    if (measured := _gated(powers)) == -np.inf:
        return
    steps = len(powers) * HOP // _STEP
    peaks, energies = np.ones(steps + 1), np.ones(steps)
    blocks = range(0, len(samples), _BLOCK)

    def measure(at: int) -> None:
        rows = np.abs(_rows(samples[at : at + _BLOCK], 2 * _STEP))
        peaks[at // _STEP :][: len(rows)] += rows.max(axis=1)
        energies[at // _STEP :][: len(rows)] += np.einsum("sf,sf->s", rows, rows)

    on_all_cores(measure, blocks)
    # A peak limits further than the smoothing reaches, so the smoothed gain still holds it.
    near = sliding_window_view(np.pad(peaks, 2 * _REACH + 1, "edge"), 2 * _REACH + 3).max(axis=1)
    most = amplitude(CEILING) * FULL_SCALE / near
    gain = 1.0
    for _ in range(4):  # limiting costs a little loudness, which more gain makes up
        gain *= amplitude(target - measured)
        gains = sliding_window_view(np.minimum(gain, most), 2 * _REACH + 1).mean(axis=1)
        squares = (gains[:-1] ** 2).reshape(len(powers), -1)  # (hops, steps)
        measured = _gated(powers * np.average(squares, 1, energies.reshape(squares.shape)))

    def turn_up(at: int) -> None:
        block = samples[at : at + _BLOCK]
        knots = gains[at // _STEP : (at + _BLOCK) // _STEP + 1, None].astype(np.float32)
        curve = (knots[:-1] + np.diff(knots, axis=0) * _RAMP).ravel()[: len(block)]
        for channel in block.T:
            channel[:] = np.rint(channel * curve)

    on_all_cores(turn_up, blocks)
