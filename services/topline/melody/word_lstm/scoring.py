"""The likelihood of a song's words under the network, with no word left out."""

import numpy as np
import torch
from numpy.typing import NDArray

from topline.melody.sixteenths import BAR_SLOTS, Word
from topline.melody.word_lstm.network import Network, padded
from topline.melody.word_lstm.sentences import sentences
from topline.music.song import Song

_UNSEEN = 0.02  # probability kept for a word drawn evenly from all that there could be
_WORDS_A_BAR = BAR_SLOTS * 128 * BAR_SLOTS  # positions, pitches and lengths


@torch.inference_mode()
def section_nats(network: Network, song: Song, line: list[Word]) -> NDArray[np.float64]:
    """Nats for each section: its words, and the end of each of its sentences."""
    sung = sentences(song, line, network.bars)
    if not sung:
        return np.zeros(len(song.sections))
    read = [[network.nearest_word(word) for word in words] for _, words in sung]
    inputs, real, following = padded(read, network.end, network.words.device)
    logits = network(network.hot_bits([condition for condition, _ in sung]), inputs, real)
    own = logits.softmax(1).gather(1, following[:, None])[:, 0].cpu().double().numpy()
    shares, evenly, sections = [], [], []
    for condition, words in sung:
        # Above half a bar a word stands for two lengths in sixteenths, which share it equally.
        shares += [(w in network.word_indexes) / (1 + (w.length > 8)) for w in words] + [1]
        evenly += [1 / (network.bars * _WORDS_A_BAR)] * len(words) + [0]
        sections += [condition.section] * (len(words) + 1)
    nats = -np.log((1 - _UNSEEN) * own * shares + _UNSEEN * np.array(evenly))
    return np.bincount(sections, nats, minlength=len(song.sections)).astype(np.float64)
