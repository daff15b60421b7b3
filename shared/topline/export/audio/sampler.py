"""Playing a track from a SoundFont: tuning, loops, envelopes, the filter and velocity.

symusic's synthesizer ignores velocity and release, and FluidSynth is a system library. This one is
fast because each key is sounded once, at its longest, and every note is cut from that sound.
Oscillators, modulators and panning are left out.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from topline.export.audio.signal import FULL_SCALE, RATE, Wave, amplitude, convolved
from topline.export.audio.soundfont import Gen, Zone
from topline.music.arrange import PlayedNote

_LONGEST_NOTE = 20 * RATE
_LONGEST_RELEASE = 4 * RATE
_USUAL_SOUND = 3 * RATE  # few keys sound for longer
_CHOKE = RATE // 100
_HOP = 256  # frames from one setting of the envelopes to the next
_WINDOW = np.hanning(2 * _HOP + 1)[:-1].astype(np.float32)
_FREQUENCIES = np.fft.rfftfreq(2 * _HOP, 1 / RATE).astype(np.float32)
_OPEN = 13500  # a cutoff, in cents, above hearing


class _Press(NamedTuple):
    start: int  # frames
    length: int
    gain: float
    choked: int  # frames until another drum of its class cuts it off


def play(
    notes: Sequence[PlayedNote], zones: list[Zone], tick: float, release: float, out: Wave
) -> None:
    """Add notes to `out`. A tick is `tick` frames, and no release is under `release` seconds."""
    for (index, pitch), presses in _presses(notes, zones, tick).items():
        zone = zones[index]
        fade = _fade(max(release, _seconds(zone.settings[Gen.RELEASE])))
        frames = max(press.length for press in presses) + len(fade)
        sound = _usual_sound(zone, pitch) if frames <= _USUAL_SOUND else _sound(zone, pitch, frames)
        for start, length, gain, choked in presses:
            room = max(0, len(out) - start)
            note = sound[: min(length + len(fade), choked + _CHOKE, room)] * gain
            released, cut = note[length:], note[choked:]
            released *= fade[: len(released)]
            if len(cut):
                cut *= np.linspace(1, 0, len(cut), dtype=np.float32)
            out[start : start + len(note)] += note


def _presses(
    notes: Sequence[PlayedNote], zones: list[Zone], tick: float
) -> dict[tuple[int, int], list[_Press]]:
    """The notes that each zone plays on each key."""
    on_key = {
        pitch: [(i, zone) for i, zone in enumerate(zones) if pitch in zone.keys]
        for pitch in {note.pitch for note in notes}
    }
    played = [
        (round(note.start * tick), note, index, zone.settings[Gen.EXCLUSIVE_CLASS])
        for note in sorted(notes, key=lambda note: note.start)
        for index, zone in on_key[note.pitch]
        if note.velocity in zone.velocities
    ]
    rivals = defaultdict(list)
    for start, _, _, exclusive in played:
        if exclusive:
            rivals[exclusive].append(start)
    presses = defaultdict(list)
    for start, note, index, exclusive in played:
        starts = rivals[exclusive]
        after = bisect_right(starts, start)
        choked = starts[after] - start if after < len(starts) else 2 * _LONGEST_NOTE
        length = min(round(note.duration * tick), _LONGEST_NOTE)
        presses[index, note.pitch].append(_Press(start, length, (note.velocity / 127) ** 2, choked))
    return presses


def _seconds(timecents: int) -> float:
    return float(2 ** (min(max(timecents, -12000), 8000) / 1200))


def _fade(seconds: float) -> Wave:
    """A release takes `seconds` to fall by 96 dB, of which the first 54 are kept."""
    fall = np.arange(min(round(seconds * RATE * 54 / 96), _LONGEST_RELEASE), dtype=np.float32)
    fade: Wave = amplitude(-96 / (seconds * RATE)) ** fall
    return fade * np.minimum(1, fall[::-1] / _HOP)


@lru_cache(maxsize=128)  # at most 68 MB; a study's clips use the same keys over and over
def _usual_sound(zone: Zone, pitch: int) -> Wave:
    return _sound(zone, pitch, _USUAL_SOUND)


def _sound(zone: Zone, pitch: int, frames: int) -> Wave:
    """A key held for `frames`, or until its recording ends."""
    settings, loop = zone.settings, zone.loop
    cents = (pitch - zone.root) * settings[Gen.SCALE_TUNING] + settings[Gen.FINE_TUNE]
    speed = zone.rate / RATE * 2 ** (min(max(cents, -12000), 12000) / 1200)
    wave = zone.wave.astype(np.float32)
    if loop:
        wave = np.append(wave[: loop.stop], wave[loop.start])
    else:
        frames = max(0, min(frames, int((len(wave) - 1) / speed)))
    place = np.arange(frames) * speed
    index = place.astype(np.intp)
    between = (place - index).astype(np.float32)
    if loop:
        looping = index[np.searchsorted(index, loop.stop) :]
        looping -= (looping - loop.start) // len(loop) * len(loop)
    sound = _filtered(wave[index] + np.diff(wave)[index] * between, zone, pitch)
    times = np.arange(frames, dtype=np.float32) / np.float32(RATE)
    rise, fall = _envelope(settings, Gen.VOLUME_ENVELOPE, pitch, times)
    # Fonts are voiced for hardware that applied only 0.4 of the stated attenuation.
    gain = amplitude(-0.04 * max(0, settings[Gen.ATTENUATION])) / FULL_SCALE
    sound *= gain * rise * np.exp(fall * float(np.log(amplitude(-96))))
    return sound


def _envelope(settings: dict[int, int], first: Gen, pitch: int, times: Wave) -> tuple[Wave, Wave]:
    """How far the attack has risen, and how far the decay has fallen, each from 0 to 1."""
    delay, attack, hold, decay, sustain, _, key_to_hold, key_to_decay = (
        settings[first + i] for i in range(8)
    )
    top = _seconds(delay) + _seconds(attack) + _seconds(hold + key_to_hold * (60 - pitch))
    rise = np.clip((times - _seconds(delay)) / _seconds(attack), 0, 1)
    fall = (times - top) / _seconds(decay + key_to_decay * (60 - pitch))
    return rise, np.clip(fall, 0, min(max(sustain, 0), 1000) / 1000)


def _filtered(sound: Wave, zone: Zone, pitch: int) -> Wave:
    """A two-pole low-pass that follows its envelope, applied to half-overlapping windows."""
    settings, hops = zone.settings, len(sound) // _HOP + 2
    times = ((np.arange(hops) + 0.5) * _HOP / RATE).astype(np.float32)
    rise, fall = _envelope(settings, Gen.FILTER_ENVELOPE, pitch, times)
    cents = settings[Gen.CUTOFF] + settings[Gen.ENVELOPE_TO_CUTOFF] * rise * (1 - fall)
    if cents.min() >= _OPEN:
        return sound
    cutoff = 8.176 * 2 ** (np.clip(cents, 1500, _OPEN) / 1200)
    ratio = (_FREQUENCIES / cutoff[:, None]) ** 2  # (hops, frequencies)
    damping = 2 * amplitude(-min(max(settings[Gen.RESONANCE], 0), 960) / 5)
    padded = np.pad(sound, (_HOP, hops * _HOP - len(sound)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * _HOP)[::_HOP] * _WINDOW
    windows = convolved(windows, 1 / np.sqrt((1 - ratio) ** 2 + damping * ratio), 2 * _HOP)
    joined: Wave = (windows[:-1, _HOP:] + windows[1:, :_HOP]).ravel()
    return joined[: len(sound)]
