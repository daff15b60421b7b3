"""The one small network that every learned step uses: residual, dilated convolutions over time.

`forward` is written once for NumPy, which runs it, and for torch, which trains it.
"""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

WEIGHTS = Path(__file__).parent / "weights"
Features = NDArray[np.float32]


class Network(NamedTuple):
    name: str
    width: int
    dilations: tuple[int, ...]  # one for each layer

    def forward(
        self,
        weights: Mapping[str, Any],
        features: Any,
        library: Any = np,
        dropout: Callable[[Any], Any] = lambda hidden: hidden,
    ) -> Any:
        """Logits for (time, features) or (time, lanes, features).

        Each layer also sees the mean over the last axis but one: the whole song, or all lanes.
        """

        def times(hidden: Any, name: str) -> Any:
            flat = hidden.reshape(-1, hidden.shape[-1]) @ weights[name]
            return flat.reshape(*hidden.shape[:-1], -1)

        hidden = times(features, "in") + weights["in.bias"]
        for layer, reach in enumerate(self.dilations):
            shared = times(hidden.mean(-2)[..., None, :], f"{layer}.mean")
            mixed = times(hidden, f"{layer}.now") + (shared + weights[f"{layer}.bias"])
            if reach:
                mixed += library.roll(times(hidden, f"{layer}.before"), reach, 0)
                mixed += library.roll(times(hidden, f"{layer}.after"), -reach, 0)
            hidden = hidden + times(dropout(mixed.clip(0)), f"{layer}.out")
        return times(hidden, "out") + weights["out.bias"]

    def logits(self, features: Features) -> Features:
        return np.asarray(self.forward(_shipped(self.name), features))


@cache
def _shipped(name: str) -> dict[str, Features]:
    with np.load(WEIGHTS / f"{name}.npz") as stored:
        return {key: stored[key].astype(np.float32) for key in stored}


def softmax(logits: Features) -> Features:
    """SciPy's takes longer to import than a song takes to read."""
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(odds / odds.sum(-1, keepdims=True))


def columns(*features: Any) -> Features:
    return np.column_stack(features).astype(np.float32)


def from_each_root(chroma: Features, common: Features) -> Features:
    """(time, channels × 12) as (time, 12 roots, features), so that no key is special.

    Every root also gets the (time, n) features that have no pitch.
    """
    width = chroma.shape[1]
    seen = np.empty((len(chroma), 12, width + common.shape[1]), np.float32)
    by_pitch = chroma.reshape(len(chroma), -1, 12).swapaxes(1, 2).reshape(len(chroma), -1)
    twice = np.hstack([by_pitch, by_pitch])
    seen[..., :width] = sliding_window_view(twice, width, axis=1)[:, : width : width // 12]
    seen[..., width:] = common[:, None]
    return seen
