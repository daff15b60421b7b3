"""Training the two VAEs from songs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.optim.lr_scheduler import LambdaLR, OneCycleLR
from tqdm import trange

from topline.errors import InputError
from topline.music.key import Key
from topline.music.song import BAR, Song
from topline.preference.grid import MIDDLE, REST, STEPS, Grids, contour, notes_of, phrases
from topline.preference.melody_vae import (
    KINDS,
    LATENT,
    PITCHES,
    SPREAD,
    MelodyVAE,
    divergence,
    mlp,
    pitch_logits,
    steps_of,
)
from topline.preference.networks import Networks
from topline.preference.small_vae import MOST_DIMENSIONS, SmallVAE, in_use

BATCH = 128
LEAST_HOOKS = 20


def train(songs: Sequence[Song], steps: int, seed: int) -> Networks:
    """Both VAEs, for `steps` batches each."""
    found = hooks(phrases(songs, BAR))
    if len(found) < LEAST_HOOKS:
        raise InputError(
            "corpus",
            f"its training songs hold {len(found)} singable two-bar phrases in 4/4, and training "
            f"needs {LEAST_HOOKS}; add songs with a melody",
        )
    torch.manual_seed(seed)
    melody = train_melody_vae(np.unique(phrases(songs, BAR // 2), axis=0), steps)
    torch.manual_seed(seed)
    return Networks(melody, train_small_vae(melody, found, steps), rhythm_counts(found))


def hooks(grids: Grids) -> Grids:
    """The distinct phrases that can stand alone: singable, in key, and at rest by their end."""
    onsets, line = grids >= 0, contour(grids).astype(int)
    notes, span = onsets.sum(1), np.ptp(line, axis=1)
    whole = onsets[:, :8].any(1) & onsets[:, 16:].any(1) & ~onsets[:, 29:].any(1)
    singable = (span >= 3) & (span <= 14) & (np.abs(np.diff(line)) <= 9).all(1)
    in_key = np.isin(line % 12, Key(0, minor=False).scale).all(1)
    return np.unique(grids[(notes >= 6) & (notes <= 15) & whole & singable & in_key], axis=0)


def rhythm_counts(grids: Grids) -> Tensor:
    """(rhythms, 18): a bar's onsets, then how many phrases have it as first and as second bar."""
    bars, which = np.unique(grids.reshape(-1, STEPS // 2) >= 0, axis=0, return_inverse=True)
    counts = [np.bincount(which[bar::2], minlength=len(bars)) for bar in (0, 1)]
    return torch.from_numpy(np.column_stack([bars, *counts])).float()


def train_melody_vae(grids: Grids, steps: int) -> MelodyVAE:
    heard, vae = steps_of(grids), MelodyVAE()
    optimiser = torch.optim.AdamW(vae.parameters(), betas=(0.9, 0.99), fused=True)
    schedule = OneCycleLR(optimiser, 4e-3, steps, pct_start=0.05, cycle_momentum=False)
    for step in trange(steps, desc="melody VAE", disable=None):
        reconstruction, latent = vae.losses(heard[torch.randint(len(heard), (BATCH,))])
        optimiser.zero_grad()
        (reconstruction + 0.4 * min(1, 4 * step / steps) * latent).backward()
        nn.utils.clip_grad_norm_(vae.parameters(), 20)
        optimiser.step()
        schedule.step()
    return vae.requires_grad_(False)


def train_small_vae(melody: MelodyVAE, grids: Grids, steps: int) -> SmallVAE:
    """A VAE whose samples must also pass for real latents.

    With reconstruction alone, four dimensions decode to averages: even quavers on two or three
    pitches. A critic restores rhythm and leaps, and a sliced Wasserstein distance keeps the critic
    from driving every sample to one kind of melody.
    """
    latents = melody.encode(steps_of(grids))[0]
    heights = (torch.from_numpy(contour(grids)).float() - MIDDLE) / SPREAD
    same = torch.eye(LATENT)
    to_line = torch.linalg.solve(latents.T @ latents + 10 * same, latents.T @ heights)
    compared = torch.cat([same, to_line], 1)  # the latent alone underweights the contour
    judged = torch.cat([same, 2 * to_line.diff(dim=1)], 1)  # the critic also sees intervals

    vae, critic = SmallVAE(), mlp(judged.shape[1], 192, 192, 1)
    learn, criticise = (
        torch.optim.Adam(net.parameters(), 1.5e-3, (0.5, 0.99), fused=True) for net in (vae, critic)
    )
    schedules = [LambdaLR(o, lambda step: min(1, 2 - 2 * step / steps)) for o in (learn, criticise)]
    for step in trange(steps, desc="small VAE", disable=None):
        mask = in_use(4 if step % 2 else 2 + step // 2 % (MOST_DIMENSIONS - 1))
        batch = latents[torch.randint(len(latents), (BATCH,))]
        mean, log_variance = vae.encode(batch, mask)
        noise = torch.randn(2, BATCH, MOST_DIMENSIONS)
        codes = torch.cat([mean + noise[0] * (log_variance / 2).exp(), noise[1]])
        again, sampled = vae.decode(codes, mask).chunk(2)
        real, fake = batch @ judged, sampled @ judged
        loss = (
            ((again - batch) @ compared).square().sum(-1).mean()
            + 2 * divergence(mean, log_variance).sum(-1).mean()
            + 30 * F.softplus(-critic(fake)).mean()
            + 200 * _sliced_wasserstein(real, fake)
        )
        learn.zero_grad()
        loss.backward(inputs=list(vae.parameters()))
        learn.step()
        criticise.zero_grad()
        _critic_loss(critic, real, fake.detach(), steady=step % 4 == 0).backward()
        criticise.step()
        for schedule in schedules:
            schedule.step()
    return vae.requires_grad_(False)


def _sliced_wasserstein(real: Tensor, fake: Tensor) -> Tensor:
    directions = F.normalize(torch.randn(128, real.shape[1]))
    return (
        ((directions @ real.T).sort().values - (directions @ fake.T).sort().values).square().mean()
    )


def _critic_loss(critic: nn.Module, real: Tensor, fake: Tensor, steady: bool) -> Tensor:
    seen = torch.cat([real, fake]).requires_grad_()
    verdicts = critic(seen)
    loss = F.softplus(-verdicts[:BATCH]).mean() + F.softplus(verdicts[BATCH:]).mean()
    if steady:  # a gradient penalty, without which the two networks chase each other in circles
        (slope,) = torch.autograd.grad(verdicts.sum(), seen, create_graph=True)
        loss = loss + 2 * slope.square().sum(-1).mean()
    return loss


def reconstructed(vae: MelodyVAE, grids: Grids) -> tuple[float, float]:
    """Recall and precision of notes, exact in pitch, start and length, through the full latent."""
    decoded = vae.decode(vae.encode(steps_of(grids))[0])
    kinds = decoded[..., KINDS].argmax(-1)
    again = torch.where(kinds == 2, PITCHES[pitch_logits(decoded).argmax(-1)], kinds + REST).numpy()
    kept = sum(len({*notes_of(a)} & {*notes_of(b)}) for a, b in zip(grids, again, strict=True))
    return kept / int((grids >= 0).sum()), kept / max(1, int((again >= 0).sum()))


def card_of(
    networks: Networks, validation: Sequence[Song], data: dict[str, str], **training: int
) -> dict[str, Any]:
    """The model card. Without validation songs it has no metrics."""
    held_out, metrics = phrases(validation), {}
    if len(held_out):
        recall, precision = reconstructed(networks.melody, held_out)
        metrics = {"note_recall": round(recall, 4), "note_precision": round(precision, 4)}
    return {
        "model": "A VAE for two bars of melody, and a second that reduces its latent.",
        "use": "The space of a melody search: sung lines in 4/4, on sixteenths.",
        "parameters": sum(weight.numel() for weight in networks.parameters()),
        "data": data,
        "training": training,
        "validation": metrics,
    }
