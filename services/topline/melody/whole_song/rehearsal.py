"""Fitting the sampler's tilts on the model's own songs.

Likelihood never shows a model what follows its own mistakes: once it strays from a repeat, it finds
its way back less often than people do. In each round the model writes training songs twice over, in
one manner, and a critic is fitted to tell those from the human songs by their statistics. The tilts
then take a natural-gradient step towards the takes that seemed more human. The weights, and so the
likelihood that `score` reports, do not change.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, SplineTransformer
from torch import Tensor
from torch.nn import functional as F
from tqdm import trange

from topline.melody.brief import brief_of
from topline.melody.ending import notes_of, resolved
from topline.melody.whole_song.network import SITUATIONS, Network, as_tensors
from topline.melody.whole_song.sampler import Sampler
from topline.melody.whole_song.sheet import sheet_of
from topline.melody.whole_song.stepper import stepper_on
from topline.melody.whole_song.trace import Trace, trace
from topline.music.guard import CopyIndex
from topline.music.metrics import phrase_spans, phrase_statistics, song_statistics
from topline.music.request import Rewrite
from topline.music.song import SIXTEENTH, Song

_SONGS = 400  # in a round
_LEAST_CURVATURE = 0.1  # keeps a tilt that hardly ever matters from taking a wild step


def rehearse(network: Network, songs: Sequence[Song], rounds: int, seed: int) -> None:
    """The network's weights must be on the grid of `exact.snap_weights`."""
    rng = np.random.default_rng(seed)
    songs = [song for song in songs if phrase_spans(song)]
    network.eval().requires_grad_(False)
    human = _statistics(songs)
    for done in trange(rounds, desc="rehearsing", disable=None):
        some = [songs[place] for place in rng.permutation(len(songs))[:_SONGS]]
        takes, by_song, by_phrase = _perform(network, some, rng)
        steps = map(_natural_gradient, (by_song, by_phrase), map(_odds, human, _statistics(takes)))
        step = torch.from_numpy(sum(steps)).reshape(network.tilts.shape) * min(1.2, 5 / (done + 2))
        network.tilts += (128 * step.to(network.tilts)).round() / 128


def _perform(
    network: Network, songs: Sequence[Song], rng: np.random.Generator
) -> tuple[list[Song], Any, Any]:
    """All first takes and then all second ones, with the gradient of the log-likelihood of each
    song, and of each phrase, at the tilts."""
    sampler = Sampler(stepper_on(network.arrays(), str(network.tilts.device)), CopyIndex(b""))
    bare = (replace(song, melody=[]) for song in songs)
    briefs = [brief_of(Rewrite(seed=int(rng.integers(2**31))), song) for song in bare]
    tries = [(index, stream) for stream in range(2) for index in range(len(songs))]
    written = {attempt: words for attempt, _, words in sampler.sing(briefs, tries)}
    takes, by_song, by_phrase = [], [], []
    for index, stream in tries:
        brief, words = briefs[index], written[index, stream]
        takes.append(replace(brief.song, melody=resolved(notes_of(words, brief), brief)))
        steps = trace(sheet_of(brief.song, words), sampler.prepare(brief)[1])
        gradients, ticks = _gradients(network, steps), steps.cursors * SIXTEENTH
        by_song.append(gradients.sum(0))
        by_phrase += [
            gradients[(a <= ticks) & (ticks < b)].sum(0) for a, b in phrase_spans(brief.song)
        ]
    return takes, np.array(by_song), np.array(by_phrase)


def _gradients(network: Network, steps: Trace) -> Any:
    """(steps, all tilts)"""
    device = network.tilts.device
    cues = [as_tensors(arrays, device) for arrays in steps.cues]
    situations = cues[0].situation
    tilts: Tensor = network.tilts[situations].requires_grad_()
    logits, _ = network(
        cues, torch.ones(1, len(tilts), dtype=torch.bool, device=device), tilts=tilts
    )
    chosen = torch.from_numpy(steps.chosen).to(device).T
    losses = [F.cross_entropy(*pair, reduction="sum") for pair in zip(logits, chosen, strict=True)]
    [gradients] = torch.autograd.grad(-torch.stack(losses).sum(), tilts)
    return (
        (F.one_hot(situations, SITUATIONS)[:, :, None] * gradients[:, None])
        .flatten(1)
        .cpu()
        .numpy()
    )


def _statistics(songs: Sequence[Song]) -> list[Any]:
    """A table with a row for each song, and one with a row for each phrase."""
    levels = map(song_statistics, songs), (p for song in songs for p in phrase_statistics(song))
    return [np.array([list(row.values()) for row in level]) for level in levels]


def _odds(human: Any, machine: Any) -> Any:
    """The log-odds that each row of `machine` is human."""
    critic = make_pipeline(
        QuantileTransformer(n_quantiles=20),
        SplineTransformer(n_knots=4, degree=1),
        LogisticRegression(C=30 / len(human), class_weight="balanced"),
    )
    critic.fit(np.concatenate([human, machine]), [1] * len(human) + [0] * len(machine))
    return critic.decision_function(machine)


def _natural_gradient(gradients: Any, odds: Any) -> Any:
    """Regress the difference in odds between two takes on their difference in gradient."""
    apart, gain = (np.subtract(*np.split(values, 2)) for values in (gradients, odds))
    curvature = apart.T @ apart / len(apart)
    damping = np.diag(curvature) * apart.shape[1] / len(apart) + _LEAST_CURVATURE
    return np.linalg.solve(curvature + np.diag(damping), apart.T @ gain / len(apart))
