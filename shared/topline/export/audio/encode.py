"""Sound to bytes. Neither format carries a tag, and both have a size set by length alone."""

import io
import wave
from typing import Literal

import numpy as np

from topline.export.audio.mp3 import mp3
from topline.export.audio.signal import FULL_SCALE, RATE, Samples, Wave


def encode(sound: Samples | Wave, format: Literal["mp3", "wav"]) -> bytes:
    """A file of mono or stereo sound."""
    if sound.dtype != np.int16:
        sound = np.rint(sound.clip(-1, 1) * FULL_SCALE)
    samples = np.ascontiguousarray(sound[:, None] if sound.ndim == 1 else sound, np.int16)
    if format == "mp3":
        return mp3(samples)
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((samples.shape[1], 2, RATE, len(samples), "NONE", ""))
        writer.writeframesraw(samples.data)
    return file.getvalue()
