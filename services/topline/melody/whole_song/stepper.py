"""The network one word at a time, for a batch of songs.

Each of a word's three choices is some fifty small tensor operations. For a single song, calling
them from Python costs more than doing them, so they are traced once and replayed by torch.
"""

import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from topline.melody.exact import lstm_gates, lstm_step, snap
from topline.melody.whole_song.cues import CHOICES, Cues, empty_cues
from topline.melody.whole_song.network import TILTS, Network, as_tensors

Step = Callable[..., Tensor]


def steps_of(network: Network) -> list[Step]:
    """For onset, pitch and length: a function from (state, situations, *cues) to logits.

    The state is the LSTM's hidden and cell, (2, rows, hidden). The first function updates it.
    """
    on_input, on_hidden, bias = lstm_gates(network.lstm)
    gates, tilts = torch.cat([on_input, on_hidden]), network.tilts.split(TILTS, 1)

    def step(choice: int, state: Tensor, situations: Tensor, *arrays: Tensor) -> Tensor:
        cues, hidden = Cues(*arrays), state[0]
        snap(cues.gauges), snap(cues.traits), snap(cues.features)
        if choice == 0:
            read = torch.cat([network.read(cues, snap), hidden], 1)
            hidden.copy_(lstm_step(torch.addmm(bias, read, gates), state[1]))
        tilt = tilts[choice].index_select(0, situations)
        logits: Tensor = network.choosers[choice](hidden, cues, snap, tilt)
        return logits

    def traced(choice: int) -> Any:
        cues = as_tensors(empty_cues(CHOICES[choice], 2), bias.device)
        example = bias.new_zeros(2, 2, network.lstm.hidden_size), cues.situation, *cues
        with warnings.catch_warnings():
            # Its successor, torch.compile, needs a C++ compiler wherever a song is written.
            warnings.filterwarnings("ignore", ".*torch.jit.trace.*")
            return torch.jit.trace(
                lambda *inputs: step(choice, *inputs), example, check_trace=False
            )

    return [traced(choice) for choice in range(len(CHOICES))]
