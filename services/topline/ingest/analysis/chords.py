"""Chords from notes: a network names each beat, or a chord track spells them out."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topline.ingest.analysis.network import Features, Network, columns, from_each_root, softmax
from topline.ingest.score import END, PITCH, START, Harmony, Notes, sounding
from topline.music.chord import QUALITIES, Chord, nearest_quality
from topline.music.song import BAR

NETWORK = Network("chords", 24, (1, 2, 4))
_HEARD = ("", "m", "dim", "aug", "sus2", "sus4", "7", "maj7", "m7", "m7b5", "dim7", "mMaj7")
# What the network can answer for each root: a quality, and the bass in semitones above the root.
SHAPES = tuple((quality, bass) for quality in _HEARD for bass in QUALITIES[quality])
NO_CHORD = 12 * len(SHAPES)
_NO_CHANGE = -2.5  # log-odds


def chord_logits(outputs: Any) -> tuple[Any, Any, Any]:
    """The outputs as (beats, chords), (beats, 1) for no chord, and (beats,) for a change."""
    chords = outputs[..., :-2].reshape(len(outputs), -1)
    return chords, outputs[..., -2:-1].mean(1), outputs[..., -1].mean(1)


def heard_chords(
    melody: Notes, backing: Notes, beat: int, beats: int
) -> tuple[list[Harmony], float]:
    """The chord changes, and the mean probability of each beat's chord."""
    chords, none, change = chord_logits(NETWORK.logits(beat_features(melody, backing, beat, beats)))
    chances = softmax(np.hstack([chords, none]))
    # Beats vote together where the network is sure that the chord holds.
    firsts = np.flatnonzero(np.append(True, change[1:] > _NO_CHANGE))
    votes = np.add.reduceat(chances, firsts)
    harmonies = [
        Harmony(first * beat, None if index == NO_CHORD else _chord(index))
        for first, index in zip(firsts.tolist(), votes.argmax(1).tolist(), strict=True)
    ]
    changes = [next(run) for _, run in groupby(harmonies, lambda harmony: harmony.chord)]
    return changes, float(votes.max(1).sum() / beats)


@cache
def _chord(index: int) -> Chord:
    root, shape = divmod(index, len(SHAPES))
    quality, bass = SHAPES[shape]
    return Chord(root, quality, (root + bass) % 12)


def beat_features(melody: Notes, backing: Notes, beat: int, beats: int) -> Features:
    """(beats, 12 roots, features). Barlines are not used, as many files have them wrong."""
    quarter = beat / 4
    frames, pitches = sounding(backing, quarter, 4 * beats)
    chroma, bass = np.zeros((2, 4 * beats, 12), np.float32)
    chroma[frames, pitches % 12] = 1
    lowest = np.full(4 * beats, 128)
    np.minimum.at(lowest, frames, pitches)
    bass[np.arange(4 * beats), lowest % 12] = lowest < 128
    frames, pitches = sounding(melody, quarter, 4 * beats)
    sung = np.bincount(frames // 4 * 12 + pitches % 12, minlength=12 * beats).reshape(-1, 12) / 4
    pitch = backing[:, PITCH].astype(int)
    cell = (backing[:, START] / quarter).round().astype(int).clip(0, 4 * beats - 1)

    def struck(weight: NDArray[np.float64]) -> NDArray[np.float64]:
        sums = np.bincount(cell * 12 + pitch % 12, weight, 48 * beats)
        return sums.astype(float).reshape(beats, 4, 12)

    def halves(frames: NDArray[np.floating]) -> NDArray[np.floating]:
        frames = frames.reshape(beats, 4, 12)
        return (frames[:, ::2] + frames[:, 1::2]).reshape(beats, 24)

    floor = np.quantile(pitch, 0.1) if len(pitch) else 0
    depth = 1 / (1 + np.exp((pitch - floor - 5) / 3))
    onsets, deep = struck(np.ones(len(pitch))), struck(depth)
    lasting = struck(np.minimum((backing[:, END] - backing[:, START]) / beat, 4) / 2)
    heard = chroma.reshape(beats, 4, 12).mean(1) + sung
    total = np.cumsum(heard, 0)
    now = np.arange(beats)
    nearby = total[np.minimum(now + 24, beats - 1)] - total[np.maximum(now - 24, 0)]
    by_pitch = columns(
        halves(chroma) / 2,
        halves(bass) / 2,
        np.sqrt(halves(onsets)) * 0.7,
        halves(deep),
        np.sqrt(lasting.sum(1)) * 0.7,
        sung,
        4 * nearby / (nearby.sum(1, keepdims=True) + 1),
    )
    accent = (deep * lasting)[:, 0].sum(1)
    pulses = [np.bincount(now % n, accent, n)[now % n] / (accent.sum() + 1) for n in (2, 3, 4)]
    whole = columns(
        *pulses,
        np.log1p(onsets.sum(2)) / 2,
        np.where(lowest < 128, (lowest - floor) / 12, 0).reshape(beats, 4)[:, ::2],
    )
    return from_each_root(by_pitch, whole)


def blocks(notes: Notes) -> Iterator[tuple[float, float, int, frozenset[int]]]:
    """The notes struck together: their start, end, bass and pitch classes."""
    for start, together in groupby(notes.tolist(), lambda note: note[START]):
        block = list(together)
        tones = frozenset(int(note[PITCH]) % 12 for note in block)
        yield start, max(note[END] for note in block), int(block[0][PITCH]) % 12, tones


@cache
def spelled(bass: int, tones: frozenset[int]) -> Chord:
    """The chord with these tones: a triad or seventh if any fits, on the bass if that fits."""
    roots = sorted(tones, key=lambda root: (root - bass) % 12)
    upper = tones - {bass}
    for wanted, qualities in ((tones, _HEARD), (tones, QUALITIES), (upper, ("", "m"))):
        for chord in (Chord(root, quality, bass) for root in roots for quality in qualities):
            if set(chord.tones) == wanted:
                return chord
    return Chord(bass, nearest_quality(tone - bass for tone in tones), bass)


def spelled_chords(notes: Notes) -> list[Harmony]:
    """The chords of a track of block chords, or nothing if it plays them in some other way."""
    struck = list(blocks(notes))
    if sum(len(tones) > 2 for *_, tones in struck) < 0.8 * len(struck):
        return []
    harmonies = []
    for (start, end, bass, tones), after in zip(struck, [*struck[1:], None], strict=True):
        harmonies.append(Harmony(start, spelled(bass, tones)))
        if not after or after[0] - end > max(end - start, BAR):
            harmonies.append(Harmony(-(-end // 12) * 12, None))
    return harmonies
