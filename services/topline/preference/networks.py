"""Everything that is learned from the corpus, and the one file that holds it."""

from functools import cache
from pathlib import Path

import safetensors.torch
from torch import Tensor, nn

from topline.preference.melody_vae import MelodyVAE
from topline.preference.small_vae import SmallVAE

SHIPPED = Path(__file__).parent / "weights" / "space.safetensors"


class Networks(nn.Module):
    rhythms: Tensor

    def __init__(self, melody: MelodyVAE, small: SmallVAE, rhythms: Tensor) -> None:
        super().__init__()
        self.melody, self.small = melody, small
        self.register_buffer("rhythms", rhythms)
        self.requires_grad_(False)

    def to_bytes(self) -> bytes:
        return safetensors.torch.save({k: v.half() for k, v in self.state_dict().items()})

    @classmethod
    def from_bytes(cls, content: bytes) -> "Networks":
        weights = safetensors.torch.load(content)
        networks = cls(MelodyVAE(), SmallVAE(), weights["rhythms"].float())
        networks.load_state_dict(weights)
        return networks


@cache
def shipped() -> Networks:
    return Networks.from_bytes(SHIPPED.read_bytes())
