"""How the network is taught: many songs side by side, a few dozen words at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from topline.melody.scoring import score, total
from topline.melody.sixteenths import slots_in, words_of
from topline.melody.whole_song import variations
from topline.melody.whole_song.cues import Cues
from topline.melody.whole_song.network import Network, State, as_tensors
from topline.melody.whole_song.scoring import section_nats
from topline.melody.whole_song.sheet import Sheet, sheet_of
from topline.melody.whole_song.trace import NO_CHOICE, Trace, trace
from topline.music.pitch import Range
from topline.music.song import Song

_STEPS = 40  # of each song in a batch; the LSTM's state is carried on to the next


@dataclass(frozen=True)
class WholeSongCourse:
    songs: Sequence[tuple[Song, int]]  # each with its dialect; the model writes in dialect 0
    validation: Sequence[Song]
    lanes: int = 24
    teachers: Sequence[nn.Module] = ()  # their mean prediction is learnt as well
    teachers_share: float = 0.8
    rearranging: float = 0.4  # the chance of each augmentation
    doubling: float = 0.15
    turning: float = 0.3

    def exam(self, network: nn.Module) -> float:
        assert isinstance(network, Network)
        return total(score(partial(section_nats, network), s) for s in self.validation).per_note

    def lessons(
        self, network: nn.Module, rng: np.random.Generator
    ) -> Iterator[tuple[Tensor, float]]:
        device = next(network.parameters()).device
        pupils = [network, *self.teachers]
        states: list[State | None] = [None] * len(pupils)
        for cues, chosen, real, going_on, share in self._batches(rng, device):
            predictions = []
            for place, pupil in enumerate(pupils):
                state = states[place]
                if state:
                    state = state[0].detach() * going_on, state[1].detach() * going_on
                with torch.set_grad_enabled(place == 0):
                    logits, states[place] = pupil(cues, real, state)
                predictions.append(logits)
            losses = map(self._loss, zip(*predictions, strict=True), chosen.T)
            yield torch.stack(list(losses)).sum() / real.numel(), share

    def _loss(self, logits: Sequence[Tensor], chosen: Tensor) -> Tensor:
        loss = F.cross_entropy(logits[0], chosen, reduction="sum")
        if not self.teachers:
            return loss
        taught = torch.stack(list(logits[1:])).softmax(2).mean(0) * (chosen != NO_CHOICE)[:, None]
        return torch.lerp(
            loss, F.cross_entropy(logits[0], taught, reduction="sum"), self.teachers_share
        )

    def _batches(
        self, rng: np.random.Generator, device: torch.device
    ) -> Iterator[tuple[list[Cues], Tensor, Tensor, Tensor, float]]:
        waiting = list(rng.permutation(len(self.songs)))
        lanes: list[tuple[Trace, int] | None] = [None] * min(self.lanes, len(waiting))
        while True:
            for lane, held in enumerate(lanes):
                if held is None and waiting:
                    lanes[lane] = trace(self._sheet(*self.songs[waiting.pop()], rng)), 0
            pieces = [(held[0], slice(held[1], held[1] + _STEPS)) for held in lanes if held]
            if len(pieces) <= len(lanes) // 3:  # the last few tails would make noisy batches
                return
            cues = [
                Cues(*map(np.concatenate, zip(*(
                    [array[rows] for array in steps.cues[choice]] for steps, rows in pieces
                ), strict=True)))
                for choice in range(3)
            ]  # fmt: skip
            left = torch.tensor([len(held[0].cursors) - held[1] if held else 0 for held in lanes])
            yield (
                [as_tensors(arrays, device) for arrays in cues],
                torch.from_numpy(np.concatenate([s.chosen[rows] for s, rows in pieces])).to(device),
                (torch.arange(_STEPS) < left[:, None]).to(device),
                torch.tensor([[bool(held and held[1])] for held in lanes], device=device),
                1 - (len(waiting) + len(pieces) / 2) / len(self.songs),
            )
            lanes = [
                (held[0], held[1] + _STEPS) if held and rest > _STEPS else None
                for held, rest in zip(lanes, left.tolist(), strict=True)
            ]

    def _sheet(self, song: Song, dialect: int, rng: np.random.Generator) -> Sheet:
        if rng.random() < self.rearranging:
            song = variations.rearranged(song, rng)
        if rng.random() < self.doubling:
            song = variations.doubled(song)
        line, _ = words_of(song.melody, slots_in(song))
        # Range and density are told only some of the time, so that both are optional later.
        pitches = [word.pitch for word in line]
        sung_bars = sum(section.bars for section in song.sections if section.sung)
        sheet = sheet_of(
            song,
            line,
            Range(min(pitches), max(pitches)) if rng.random() < 0.35 else None,
            len(line) / max(sung_bars, 1) if rng.random() < 0.35 else None,
            dialect,
        )
        if dialect == 0 and rng.random() < self.turning:
            variations.turn(
                sheet, int(rng.integers(variations.MIRRORED, variations.SHIFTED_DOWN + 1))
            )
        return sheet
