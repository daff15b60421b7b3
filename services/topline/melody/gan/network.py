"""The generator and the discriminator. Both are kept, so that a trained GAN can be tuned."""

import torch
from torch import Tensor, nn

from topline.melody.gan.images import PITCHES, STEPS
from topline.melody.word_lstm.conditions import Conditioned

NOISE = 100
_COARSE = STEPS // 8  # steps, where the image is smallest


class Generator(nn.Module):
    def __init__(self, condition_size: int, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(NOISE + condition_size, width * _COARSE, bias=False),
            nn.Unflatten(1, (width, _COARSE)),
            nn.BatchNorm1d(width),
            nn.ReLU(),
            nn.ConvTranspose1d(width, width, 4, stride=2, padding=1, bias=False),
            nn.BatchNorm1d(width),
            nn.ReLU(),
            nn.ConvTranspose1d(width, width, 4, stride=2, padding=1, bias=False),
            nn.BatchNorm1d(width),
            nn.ReLU(),
            pixels := nn.ConvTranspose1d(width, PITCHES, 4, stride=2, padding=1),
            nn.Sigmoid(),
        )
        assert pixels.bias is not None
        nn.init.constant_(pixels.bias, -4)  # about one lit pitch at a time, as in a melody

    def forward(self, noise: Tensor, two_hot: Tensor) -> Tensor:
        """(images, PITCHES, STEPS), from 0 to 1."""
        images: Tensor = self.layers(torch.cat([noise, two_hot], 1))
        return images


class Discriminator(nn.Module):
    def __init__(self, condition_size: int, width: int) -> None:
        super().__init__()
        self.down = nn.Sequential(
            nn.Conv1d(PITCHES, width, 4, stride=2, padding=1),
            nn.LeakyReLU(0.2),
            *_normalised(nn.Conv1d(width, width, 4, stride=2, padding=1, bias=False)),
            *_normalised(nn.Conv1d(width, width, 4, stride=2, padding=1, bias=False)),
            nn.Flatten(),
        )
        # The condition chooses the last layer's weights, so the verdict is on how the two fit.
        self.verdict = nn.Linear(condition_size, width * _COARSE)

    def forward(self, images: Tensor, two_hot: Tensor) -> Tensor:
        """The logit that each image is a real one for its condition."""
        logits: Tensor = (self.down(images) * self.verdict(two_hot)).sum(1) / _COARSE
        return logits


def _normalised(layer: nn.Conv1d) -> tuple[nn.Module, ...]:
    return layer, nn.BatchNorm1d(layer.out_channels, track_running_stats=False), nn.LeakyReLU(0.2)


class Network(Conditioned):
    def __init__(self, pairs: int, width: int = 96) -> None:
        super().__init__(pairs, bars=2)
        self.sizes = {"pairs": pairs, "width": width}
        self.generator = Generator(self.condition_size, width)
        self.discriminator = Discriminator(self.condition_size, width)
