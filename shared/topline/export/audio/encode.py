"""Sound to bytes. Neither format carries a tag, and both have a size set by length alone."""

import io
import wave
from collections.abc import Iterator
from typing import Literal

import lameenc
import numpy as np

from topline.export.audio.signal import FULL_SCALE, RATE, Samples, Wave

_KILOBITS = 80  # a second, for each channel
_QUALITY = 7  # LAME's scale, from 0 (slowest) to 9
_BLOCK = 10 * RATE


def encode(sound: Samples | Wave, format: Literal["mp3", "wav"]) -> bytes:
    """A file of mono or stereo sound."""
    channels = 1 if sound.ndim == 1 else sound.shape[1]
    file = io.BytesIO()
    if format == "wav":
        with wave.open(file, "wb") as writer:
            writer.setparams((channels, 2, RATE, len(sound), "NONE", ""))
            for block in _blocks(sound):
                writer.writeframesraw(block)
    else:
        encoder = lameenc.Encoder()
        encoder.set_in_sample_rate(RATE)
        encoder.set_out_sample_rate(RATE)
        encoder.set_channels(channels)
        encoder.set_bit_rate(_KILOBITS * channels)
        encoder.set_quality(_QUALITY)
        encoder.silence()
        file.writelines(map(encoder.encode, _blocks(sound)))
        file.write(encoder.flush())
    return file.getvalue()


def _blocks(sound: Samples | Wave) -> Iterator[bytes]:
    for at in range(0, len(sound), _BLOCK):
        block = sound[at : at + _BLOCK]
        if block.dtype != np.int16:
            block = np.rint(block.clip(-1, 1) * FULL_SCALE).astype(np.int16)
        yield block.tobytes()
