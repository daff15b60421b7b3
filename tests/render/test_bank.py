import io

import numpy as np
import pytest
import soundfile

from topline.music.arrange import STYLES
from topline.music.arrange.styles import Drum
from topline.render.bank import bank


def slots(style, track, pitches, seconds):
    sound, rate = soundfile.read(io.BytesIO(bank(style, track, pitches, seconds)))
    frames = round(seconds * rate)
    return sound[: len(pitches) * frames].reshape(len(pitches), frames), rate


def test_each_slot_holds_its_pitch_from_its_start_and_ends_in_silence():
    pitches = [62, 66, 70]
    notes, rate = slots("pop", "Melody", pitches, 1.0)
    for note, pitch in zip(notes, pitches, strict=True):
        hertz = np.abs(np.fft.rfft(note)).argmax()
        assert round(69 + 12 * np.log2(hertz / 440)) % 12 == pitch % 12
        assert np.argmax(np.abs(note) > 0.005) / rate < 0.04
        assert np.abs(note[-rate // 50 :]).max() < 1e-3


@pytest.mark.parametrize("style", STYLES)
def test_every_player_of_every_style_is_audible_and_does_not_clip(style):
    players = {"Melody": [70], "Keys": [58], "Bass": [38], "Drums": list(Drum)}
    for track, pitches in (players | ({"Counter": [74]} if style == "learned" else {})).items():
        peaks = np.abs(slots(style, track, pitches, 0.6)[0]).max(axis=1)
        assert peaks.min() > 0.004, track
        assert peaks.max() < 0.95, track
