"""The one renderer: every clip, and the test sounds, as MP3 of a size set by length alone."""

from pathlib import Path

import numpy as np

from topline.export.audio import RATE, encode, render
from topline.export.audio.signal import Wave, amplitude
from topline.music.arrange import arrange
from topline.music.song import Song
from topline.study.stimuli.names import BEEPS, CHECK_SECONDS, TONES

_LEVEL = -16  # dBFS, which makes a test sound about as loud as the music


def clip_sound(clip: Song, seconds: float, backing: str, soundfont: Path | None) -> bytes:
    tracks = arrange(clip)[: 1 if backing == "none" else None]
    return encode(render(tracks, clip.tempo, soundfont, seconds), "mp3")


def check_sound(name: str) -> bytes:
    """Beeps to count, or the headphone test of Woods et al. 2017.

    Of its three tones one is 6 dB down and one has its channels in opposite phase. Loudspeakers
    cancel the latter, so that it seems the quietest.
    """
    sound = np.zeros((round(CHECK_SECONDS * RATE), 2), np.float32)

    def add(start: float, tone: Wave, left: float = 1, right: float = 1) -> None:
        sound[round(start * RATE) :][: len(tone)] = np.outer(tone, (left, right))

    if name in BEEPS:
        for beep in range(BEEPS[name]):
            add(0.5 + 0.65 * beep, _tone(660, 0.3))
    else:
        quiet = amplitude(-6)
        for place, gains in zip(TONES[name], ((quiet, quiet), (1, -1), (1, 1)), strict=True):
            add(0.2 + 1.3 * place, _tone(200, 1), *gains)
    return encode(sound, "mp3")


def _tone(hertz: float, seconds: float) -> Wave:
    times = np.arange(round(seconds * RATE)) / RATE
    ramps = np.sin(np.pi / 2 * np.minimum(np.minimum(times, seconds - times) / 0.1, 1)) ** 2
    return np.asarray(amplitude(_LEVEL) * ramps * np.sin(2 * np.pi * hertz * times), np.float32)
