"""The paper's own method: a `word-lstm` for each track, which knows a triad a bar and the part.

It writes sung sections only, as the paper does. Words may share a position, and so make chords.
"""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn

from topline.melody.training import Schedule, train
from topline.melody.word_lstm.conditions import Condition, conditions
from topline.melody.word_lstm.course import WordCourse, new_network
from topline.melody.word_lstm.network import Network
from topline.melody.word_lstm.sentences import octaves_to
from topline.music.pitch import PIANO
from topline.music.song import SIXTEENTH, Band, Note, Song

_HIDDEN = 128  # as in the band's network. The keys have five times the words of the paper's melody
_BATCH = 48
_AT_ONCE = 512  # sentences


class _TrackCourse(WordCourse):
    """Examined on every word. A melody's exam would see only the top of each chord."""

    def __init__(self, network: Network, songs: list[Song], validation: list[Song]) -> None:
        super().__init__(network, songs, [], _BATCH, PIANO, 0)
        self._held_out = WordCourse(network, validation, [], _BATCH, PIANO, 0)

    @torch.no_grad()
    def exam(self, network: nn.Module) -> float:
        lessons = self._held_out.lessons(network, np.random.default_rng(0))
        return fmean(float(loss) for loss, _ in lessons)


def word_band(
    songs: Sequence[Song],
    validation: Sequence[Song],
    unarranged: Sequence[Song],
    epochs: int,
    checkpoints: Path,
) -> list[Song]:
    """Train on `songs`, and give each of `unarranged` a band."""
    tracks = []
    for track in range(3):
        torch.manual_seed(track)
        own = _as_melodies(songs, track)
        full = new_network(own)
        network = Network(**full.sizes | {"hidden": _HIDDEN})
        network.words.copy_(full.words)
        network.pairs.copy_(full.pairs)
        course = _TrackCourse(network, own, _as_melodies(validation, track))
        schedule = Schedule(epochs, learning_rate=0.01, anneal=True)
        train(network, course, schedule, checkpoints.with_suffix(f".{track}.safetensors"))
        octaves = octaves_to(fmean(note.pitch for song in own for note in song.melody))
        tracks.append(_written(network, unarranged, octaves))
    return [
        replace(song, band=Band(model="word-lstm", bass=bass, keys=keys, counter=counter))
        for song, bass, keys, counter in zip(unarranged, *tracks, strict=True)
    ]


def _as_melodies(songs: Sequence[Song], track: int) -> list[Song]:
    return [replace(song, melody=song.band.tracks[track]) for song in songs if song.band]


def _written(network: Network, songs: Sequence[Song], octaves: int) -> list[list[Note]]:
    asked = [(place, window) for place, song in enumerate(songs) for window in conditions(song)]
    tracks: list[list[Note]] = [[] for _ in songs]
    torch.manual_seed(0)
    for first in range(0, len(asked), _AT_ONCE):
        places, windows = zip(*asked[first : first + _AT_ONCE], strict=True)
        for place, window, words in zip(places, windows, _sentences(network, windows), strict=True):
            for position, pitch, length in network.words[words[words != network.end]].tolist():
                start = (window.start + position) * SIXTEENTH
                duration = min(length * SIXTEENTH, songs[place].ticks - start)
                tracks[place].append(Note(pitch + window.shift + octaves, start, duration))
    return tracks


@torch.inference_mode()
def _sentences(network: Network, windows: Sequence[Condition]) -> Tensor:
    """(windows, steps), padded with the end. A word starts later than the last, or is higher."""
    position, pitch, _ = network.words.long().T
    rank = 128 * position + pitch
    bits, slots = network.hot_bits(windows), torch.tensor([window.slots for window in windows])
    words = torch.full((len(windows), 1), network.end)
    rows, least = torch.arange(len(windows)), torch.zeros(len(windows), dtype=torch.long)
    while len(rows):
        last = torch.arange(words.shape[1]).expand(len(rows), -1) == words.shape[1] - 1
        logits = network(bits[rows], words[rows], last)
        closed = (rank < least[:, None]) | (position >= slots[rows, None])
        logits[:, :-1].masked_fill_(closed, -torch.inf)
        shares = logits.softmax(1).cumsum(1)
        drawn = torch.searchsorted(shares, torch.rand(len(rows), 1) * shares[:, -1:])[:, 0]
        words = torch.cat([words, torch.full_like(words[:, :1], network.end)], 1)
        words[rows, -1] = drawn
        rows, least = rows[drawn != network.end], rank[drawn[drawn != network.end]] + 1
    return words
