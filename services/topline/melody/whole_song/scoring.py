"""The likelihood of a song's words under the network."""

import math

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional as F

from topline.melody.sixteenths import Word
from topline.melody.whole_song.cues import FAR
from topline.melody.whole_song.network import Network, as_tensors
from topline.melody.whole_song.sheet import sheet_of
from topline.melody.whole_song.trace import trace
from topline.music.song import Song


@torch.inference_mode()
def section_nats(network: Network, song: Song, line: list[Word]) -> NDArray[np.float64]:
    """Nats for each section: its notes, and the absence of any others."""
    sheet = sheet_of(song, line)
    steps = trace(sheet)
    device = next(network.parameters()).device
    real = torch.ones(1, len(steps.cursors), dtype=torch.bool, device=device)
    logits, _ = network([as_tensors(cues, device) for cues in steps.cues], real)
    chosen = torch.from_numpy(steps.chosen).to(device)
    losses = [
        F.cross_entropy(*pair, reduction="none") for pair in zip(logits, chosen.T, strict=True)
    ]
    nats = torch.stack(losses).sum(0).cpu().numpy()
    nats += (steps.chosen[:, 1] == FAR) * math.log(128)  # FAR is shared evenly among all pitches
    starts = np.unique(sheet.slots["section_start"])
    sections = starts.searchsorted(steps.cursors, side="right") - 1
    return np.bincount(sections, nats, minlength=len(starts)).astype(np.float64)
