"""Batches for training: many songs side by side, a few dozen words at a time."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from topline.melody.whole_song.cues import Cues
from topline.melody.whole_song.network import State, as_tensors
from topline.melody.whole_song.trace import NO_CHOICE, Trace

_STEPS = 40  # of each song in a batch; the LSTM's state is carried on to the next
_BESIDE_TEACHERS = 0.2  # the weight of a song's own notes, against its teachers' predictions


def losses(
    network: nn.Module,
    lessons: Iterator[Trace],
    count: int,
    lanes: int,
    teachers: Sequence[nn.Module] = (),
) -> Iterator[tuple[Tensor, float]]:
    """Each batch's loss, and the share of the `count` lessons done.

    With teachers, the network mostly learns their mean prediction.
    """
    device = next(network.parameters()).device
    pupils = [network, *teachers]
    states: list[State | None] = [None] * len(pupils)
    for pieces, left, going_on, begun in _batches(lessons, min(lanes, count)):
        cues = [
            as_tensors(Cues(*map(np.concatenate, zip(*arrays, strict=True))), device)
            for arrays in zip(*(piece.cues for piece in pieces), strict=True)
        ]
        chosen = torch.from_numpy(np.concatenate([p.chosen for p in pieces])).to(device)
        real = torch.arange(_STEPS, device=device) < torch.tensor(left, device=device)[:, None]
        keep = torch.tensor(going_on, device=device)[:, None]
        predictions = []
        for place, pupil in enumerate(pupils):
            if state := states[place]:
                state = state[0].detach() * keep, state[1].detach() * keep
            with torch.set_grad_enabled(pupil is network):
                logits, states[place] = pupil(cues, real, state)
            predictions.append(logits)
        by_choice = map(_loss, zip(*predictions, strict=True), chosen.T)
        loss = torch.stack(list(by_choice)).sum()
        yield loss / real.numel(), (begun - len(pieces) / 2) / count


def _loss(logits: Sequence[Tensor], chosen: Tensor) -> Tensor:
    own, *taught = logits
    loss = F.cross_entropy(own, chosen, reduction="sum")
    if not taught:
        return loss
    target = torch.stack(taught).softmax(2).mean(0) * (chosen != NO_CHOICE)[:, None]
    return torch.lerp(F.cross_entropy(own, target, reduction="sum"), loss, _BESIDE_TEACHERS)


def _batches(
    lessons: Iterator[Trace], lanes: int
) -> Iterator[tuple[list[Trace], list[int], list[bool], int]]:
    """The next piece of each busy lane; for every lane, its steps left and whether it goes on from
    the last batch; and the number of lessons begun."""
    held: list[Trace | None] = [None] * lanes
    begun = 0
    while True:
        going_on = [lesson is not None for lesson in held]
        held = [lesson or next(lessons, None) for lesson in held]
        busy = [lesson for lesson in held if lesson]
        if len(busy) <= lanes // 3:  # the last few tails would make noisy batches
            return
        begun += len(busy) - sum(going_on)
        left = [len(lesson.cursors) if lesson else 0 for lesson in held]
        yield [_cut(lesson, slice(_STEPS)) for lesson in busy], left, going_on, begun
        held = [
            _cut(lesson, slice(_STEPS, None)) if lesson and steps > _STEPS else None
            for lesson, steps in zip(held, left, strict=True)
        ]


def _cut(lesson: Trace, steps: slice) -> Trace:
    cues, chosen, cursors = lesson
    cut = tuple(Cues(*(array[steps] for array in arrays)) for arrays in cues)
    return Trace(cut, chosen[steps], cursors[steps])
