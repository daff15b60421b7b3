"""How the band is taught: by replaying people's arrangements word by word."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from topline.melody.band.chart import (
    HELD,
    LENGTH,
    LOWEST,
    MELODY,
    PITCH,
    PLAYERS,
    SLOTS,
    Chart,
    chart_of,
    enter,
    joined,
    passages,
    silence,
    voices_at,
)
from topline.melody.band.cues import (
    CHOICES,
    HOLD,
    NOTE,
    ONSET,
    PASS,
    SLOT,
    TRACK,
    Cues,
    empty_cues,
    new_cursors,
    take,
)
from topline.melody.band.manner import REGISTER, manners_of, role_of
from topline.melody.band.network import Network
from topline.melody.band.telling import tell
from topline.melody.kernel import kernel
from topline.melody.sixteenths import BAR_SLOTS
from topline.music.song import Song

_BATCH = 1400  # words
# Noise on each gauge of a manner. Exact ones would name the song, and let it be learnt by heart.
_BLUR = torch.tensor([0.2, 0.2, 0.1, 0.25, 0.3, 0.4])
_PASSES = SLOTS // BAR_SLOTS + 1  # the most that a passage can need


class Repertoire:
    """Songs with a band. A line is one track of one passage."""

    def __init__(self, songs: Sequence[Song], apart: bool) -> None:
        charts, manners, gauges = [], [], []
        for song in songs:
            assert song.band
            cut = list(passages(song))
            charts.append(chart_of(song, cut))
            for track, notes in zip(PLAYERS, song.band.tracks, strict=True):
                enter(charts[-1], cut, track, notes)
            manners.append(manners_of(charts[-1], cut, song.tempo))
            gauges.append(manners[-1][[role_of(passage) for passage in cut]])
        self.manners, self._chart, self._apart = np.stack(manners), joined(charts), apart
        self._gauges = np.concatenate(gauges).reshape(-1, self.manners.shape[-1])
        self.notes = (self._chart.struck[..., PITCH] > 0).sum((2, 3))[:, PLAYERS].ravel()

    def batches(self, rng: np.random.Generator) -> list[Any]:
        """Lines of about one length share a batch, so that little of it is padding."""
        order = np.argsort((self.notes + 4) * rng.uniform(0.8, 1.25, len(self.notes)))
        words = np.cumsum(self.notes[order] + _PASSES // 2)
        batches = np.split(order, np.flatnonzero(np.diff(words // _BATCH)) + 1)
        return [batches[place] for place in rng.permutation(len(batches))]

    def nats(self, network: Network, lines: Any) -> Tensor:
        rows, players = np.divmod(lines, len(PLAYERS))
        tracks, most = np.array(PLAYERS)[players], int((self.notes[lines] + _PASSES).sum())
        gauges = torch.from_numpy(self._gauges[lines])
        if network.training:
            gauges += _BLUR * torch.randn_like(gauges)
        cursors = new_cursors(tracks, gauges[:, REGISTER].numpy())
        cues = tuple(empty_cues(choice, most) for choice in CHOICES)
        taken, steps = np.zeros((len(CHOICES), most), np.int64), np.zeros(len(lines), np.int64)
        answers = self._chart.struck[rows, tracks]
        _replay(self._chart.rows(rows), answers, self._apart, cursors, cues, taken, steps)
        played = taken[ONSET, : steps.sum()] != PASS
        counts = len(played), played.sum(), played.sum()
        logits = network(
            [
                Cues(*map(torch.from_numpy, own.first(n)))
                for own, n in zip(cues, counts, strict=True)
            ],
            gauges.repeat_interleave(torch.from_numpy(steps), 0),
            torch.from_numpy(np.arange(steps.max()) < steps[:, None]),
            torch.from_numpy(played),
        )
        chosen = zip(logits, torch.from_numpy(taken), strict=True)
        losses = [F.cross_entropy(own, all_[: len(own)], reduction="sum") for own, all_ in chosen]
        return torch.stack(losses).sum()

    @torch.inference_mode()
    def nats_a_note(self, network: Network) -> float:
        batches = self.batches(np.random.default_rng(0))
        return sum(float(self.nats(network, lines)) for lines in batches) / int(self.notes.sum())


class BandCourse:
    def __init__(self, songs: Repertoire, validation: Repertoire) -> None:
        self._songs, self._validation = songs, validation

    def exam(self, network: nn.Module) -> float:
        assert isinstance(network, Network)
        return self._validation.nats_a_note(network)

    def lessons(
        self, network: nn.Module, rng: np.random.Generator
    ) -> Iterator[tuple[Tensor, float]]:
        assert isinstance(network, Network)
        batches = self._songs.batches(rng)
        for done, lines in enumerate(batches, start=1):
            yield self._songs.nats(network, lines) / _BATCH, done / len(batches)


@kernel
def _replay(
    chart: Chart, answers: Any, apart: bool, cursors: Any, cues: Any, taken: Any, steps: Any
) -> None:
    """Rub out each row's own track and write it again, noting the cues and each option taken."""
    word = note = 0
    for row in range(len(cursors)):
        cursor, first = cursors[row], word
        silence(chart, row, MELODY if apart else cursor[TRACK], cursor[TRACK])
        while cursor[SLOT] < chart.facts[row, LENGTH]:
            gap, voice = 0, voices_at(chart, row, cursor[TRACK], cursor[SLOT])
            if not 0 < voice < answers.shape[2] or not answers[row, cursor[SLOT], voice, PITCH]:
                gap, voice = 1, 0
                while gap < PASS and not answers[row, cursor[SLOT] + gap, 0, PITCH]:
                    gap += 1
            tell(ONSET, chart, row, cursor, cues[ONSET], word)
            take(ONSET, gap, chart, row, cursor)
            taken[ONSET, word] = gap
            word += 1
            if gap == PASS:
                continue
            taken[NOTE, note] = answers[row, cursor[SLOT], voice, PITCH] - LOWEST
            taken[HOLD, note] = answers[row, cursor[SLOT], voice, HELD] - 1
            for choice in range(NOTE, HOLD + 1):
                tell(choice, chart, row, cursor, cues[choice], note)
                take(choice, taken[choice, note], chart, row, cursor)
            note += 1
        steps[row] = word - first
