"""The second VAE, which reduces a melody's latent to a few dimensions (Dinculescu et al. 2019).

One network serves every size: a mask tells it how many of its dimensions are in use.
"""

import torch
from torch import Tensor, nn

from topline.preference.melody_vae import LATENT, Shortcut

MOST_DIMENSIONS = 16


def in_use(dimensions: int) -> Tensor:
    return (torch.arange(MOST_DIMENSIONS) < dimensions).float()


class SmallVAE(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = Shortcut(LATENT + MOST_DIMENSIONS, 128, 128, 2 * MOST_DIMENSIONS)
        self.decoder = Shortcut(2 * MOST_DIMENSIONS, 192, 192, LATENT)

    def encode(self, latents: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The code's mean and log variance, each (n, MOST_DIMENSIONS) and 0 where unused."""
        told = torch.cat([latents, mask.expand(len(latents), -1)], -1)
        mean, log_variance = self.encoder(told).chunk(2, -1)
        return mean * mask, log_variance * mask

    def decode(self, codes: Tensor, mask: Tensor) -> Tensor:
        """(n, MOST_DIMENSIONS) to (n, LATENT)."""
        latents: Tensor = self.decoder(torch.cat([codes * mask, mask.expand_as(codes)], -1))
        return latents
