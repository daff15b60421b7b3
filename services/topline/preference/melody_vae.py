"""A VAE for two bars of melody, which stands where the paper has MusicVAE.

It reads and writes a beat at a time with shared weights, and decodes all steps at once. A step's
pitch is a height on a continuous scale plus a liking for each pitch class, so that a latent
between two melodies gives notes between theirs.
"""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from topline.preference.grid import HOLD, MIDDLE, REST, STEPS, Grids, contour

LATENT = 64
BEATS = STEPS // 4
PITCHES = torch.arange(MIDDLE - 20, MIDDLE + 21)
SPREAD = 4.0  # semitones in one unit of height
SHARPNESS = 0.5  # nats lost for each squared semitone between a pitch and the step's height

# What the decoder says of each step.
KINDS = slice(0, 3)  # logits of rest, hold and onset
HEIGHT = 3
CLASSES = slice(4, 16)
CHANNELS = 16


def mlp(*sizes: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in pairwise(sizes):
        layers += [nn.Linear(before, after), nn.SiLU()]
    return nn.Sequential(*layers[:-1])


class Shortcut(nn.Module):
    """An MLP beside a linear map, which carries heights through undistorted."""

    def __init__(self, *sizes: int) -> None:
        super().__init__()
        self.deep = mlp(*sizes)
        self.direct = nn.Linear(sizes[0], sizes[-1], bias=False)

    def forward(self, x: Tensor) -> Tensor:
        out: Tensor = self.deep(x) + self.direct(x)
        return out


def steps_of(grids: Grids) -> Tensor:
    """(n, STEPS, 2): the kind of each step, and its pitch as an index into PITCHES."""
    kinds = np.minimum(grids, HOLD + 1) - REST
    pitches = np.clip(contour(grids).astype(int) - int(PITCHES[0]), 0, len(PITCHES) - 1)
    return torch.from_numpy(np.stack([kinds, pitches], -1))


def pitch_logits(decoded: Tensor) -> Tensor:
    """(n, STEPS, CHANNELS) to (n, STEPS, len(PITCHES))."""
    away = PITCHES - MIDDLE - SPREAD * decoded[..., HEIGHT, None]
    classes = F.one_hot(PITCHES % 12).T.float()
    return decoded[..., CLASSES] @ classes - SHARPNESS * away.square()


def divergence(mean: Tensor, log_variance: Tensor) -> Tensor:
    """KL from the unit normal, for each dimension."""
    return 0.5 * (mean.square() + log_variance.exp() - 1 - log_variance)


class MelodyVAE(nn.Module):
    def __init__(self, beat: int = 24) -> None:
        super().__init__()
        self.read_beat = Shortcut(4 * CHANNELS, 96, beat)
        self.read_bars = Shortcut(BEATS * beat, 256, 2 * LATENT)
        self.write_bars = Shortcut(LATENT, 256, BEATS * beat)
        self.write_beat = Shortcut(beat, 96, 4 * CHANNELS)

    def encode(self, steps: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and log variance of the latent, each (n, LATENT)."""
        pitch = PITCHES[steps[..., 1]]
        height = (pitch[..., None] - MIDDLE) / SPREAD
        heard = torch.cat([F.one_hot(steps[..., 0], 3), 2 * height, F.one_hot(pitch % 12, 12)], -1)
        beats = self.read_beat(heard.view(-1, BEATS, 4 * CHANNELS))
        mean, log_variance = self.read_bars(beats.flatten(1)).chunk(2, -1)
        return mean, log_variance - 3  # starts quiet, so that the decoder learns to listen

    def decode(self, latents: Tensor) -> Tensor:
        """(n, LATENT) to (n, STEPS, CHANNELS)."""
        beats: Tensor = self.write_beat(self.write_bars(latents).view(len(latents), BEATS, -1))
        return beats.view(-1, STEPS, CHANNELS)

    def losses(self, steps: Tensor) -> tuple[Tensor, Tensor]:
        """Nats a phrase for reconstruction, and for the latent."""
        mean, log_variance = self.encode(steps)
        decoded = self.decode(mean + torch.randn_like(mean) * (log_variance / 2).exp())
        kinds, pitches = steps.unbind(-1)
        rhythm = F.cross_entropy(decoded[..., KINDS].mT, kinds, reduction="sum")
        onsets = kinds == 2
        pitch = F.cross_entropy(pitch_logits(decoded[onsets]), pitches[onsets], reduction="sum")
        # Steps between onsets keep the contour too, so a note that moves in time keeps its pitch.
        height = (PITCHES[pitches] - MIDDLE) / SPREAD
        line = F.smooth_l1_loss(decoded[..., HEIGHT], height, reduction="sum", beta=0.5)
        return (rhythm + pitch + line) / len(steps), divergence(mean, log_variance).sum(-1).mean()
