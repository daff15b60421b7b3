"""Which track carries the melody: by its name, by the lyrics, or by how it moves."""

import re
from collections.abc import Sequence

import numpy as np

from topline.ingest.analysis.network import Features, Network, columns, softmax
from topline.ingest.score import END, PITCH, START, Notes, Track
from topline.music.song import BAR, BEAT

NETWORK = Network("melody_track", 24, (0, 0))
_MELODY = re.compile(
    r"m[eé]lod|\bvo(cals?|ice|x|z|ix|ce)(\b|_|\d)|\blead\s*(vo|$)|\bsinger|gesang|\bcanto|\bchant\b"
    r"|topline|мелод|вокал|旋律|主唱|人声|メロ|ボーカル|멜로디|보컬",
    re.IGNORECASE,
)
_SECOND_VOICE = re.compile(
    r"back|\bbg|counter|harmon|sub|second|2nd|oohs|aahs|synth|副|, (line|staff) \d", re.IGNORECASE
)


def stated_melody(tracks: Sequence[Track]) -> list[int]:
    """The tracks that the file itself marks as sung."""
    named = [
        index
        for index, track in enumerate(tracks)
        if _MELODY.search(track.name) and not _SECOND_VOICE.search(track.name)
    ]
    return named or [index for index, track in enumerate(tracks) if _carries_words(track, tracks)]


def _carries_words(track: Track, tracks: Sequence[Track]) -> bool:
    onsets = len(np.unique(track.notes[:, START]))
    most = max(other.lyrics for other in tracks)
    return track.lyrics >= max(0.8 * most, 0.5 * onsets)


def likeliest_melody(tracks: Sequence[Notes]) -> tuple[int, float]:
    chances = softmax(NETWORK.logits(track_features(tracks))[:, 0])
    return int(chances.argmax()), float(chances.max())


def overlap(notes: Notes) -> float:
    """The share of notes that are still sounding well after the next has begun."""
    held = notes[:-1, END] - notes[1:, START]
    room = np.diff(notes[:, START])
    together = np.where(room < 1, np.diff(notes[:, PITCH]) != 0, held > np.maximum(0.6 * room, 4))
    return float(together.sum() / len(notes))


def track_features(tracks: Sequence[Notes]) -> Features:
    """(tracks, features). Loudness is left out, as it follows the mix and not the music."""
    first = min(notes[0, START] for notes in tracks)
    span = max(notes[-1, START] for notes in tracks) - first + BAR
    rows = np.array([_describe(notes, first, span) for notes in tracks])
    return columns(rows, rows[:, :3] - rows[:, :3].max(0))


def _describe(notes: Notes, first: float, span: float) -> list[float]:
    tops = notes[np.append(np.diff(notes[:, START]) > 0, True)]
    start, end, pitch, _ = tops.T
    leaps = abs(np.diff(pitch, append=pitch[-1]))
    waits = np.diff(start, append=start[-1] + BEAT)
    bars = len(np.unique((start - first) // BAR))
    low, middle, high = np.sort(pitch)[(np.array([0.05, 0.5, 0.95]) * len(pitch)).astype(int)]
    return [
        (middle - 68) / 12,
        2 * bars * BAR / span,
        np.log(len(tops) * BAR / span) / 2,
        np.log(len(tops) / bars) - 1,
        2 * overlap(notes),
        np.log(len(notes) / len(tops)),
        (high - low) / 12 - 1,
        3 * np.mean(leaps == 0),
        3 * np.mean((leaps > 0) & (leaps <= 2)),
        3 * np.mean(leaps > 7),
        np.std(np.log(waits)),
        3 * np.mean(waits > 2 * BAR) ** 0.5,
        np.mean(np.log(np.maximum(end - start, 1) / 12)),
        2 * np.exp(-(start[0] - first) / (2 * BAR)),
        2 * np.exp(-(first + span - BAR - start[-1]) / (2 * BAR)),
    ]
