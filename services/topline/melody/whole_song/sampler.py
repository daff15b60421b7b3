"""Writing many songs at once. When a song ends, the next takes over its row of the batch."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from topline.melody.brief import Brief
from topline.melody.chance import uniform
from topline.melody.sixteenths import BAR_SLOTS, Written, slots_in
from topline.melody.whole_song import draws
from topline.melody.whole_song.casting import cast
from topline.melody.whole_song.cues import CHOICES, Cues, empty_cues
from topline.melody.whole_song.manner import MANNER
from topline.melody.whole_song.memory import Memory, begin, empty_memory
from topline.melody.whole_song.network import Network, as_tensors
from topline.melody.whole_song.sheet import Records, Sheet, sheet_of
from topline.melody.whole_song.stepper import steps_of
from topline.music.guard import CopyIndex
from topline.music.pitch import PIANO

LANES = 128
_TRIES = 16  # for a careful brief
_FOLLOWING = 4 * BAR_SLOTS  # how much of what comes after a careful brief's bars must fit


class Sampler:
    """The network's weights must be on the grid of `exact.snap_weights`."""

    def __init__(self, network: Network, copies: CopyIndex) -> None:
        self._network, self._copies = network, copies
        self._manners = network.manners.cpu().numpy().view(MANNER)[:, 0]
        self._steps = steps_of(network)

    def write(
        self, briefs: Sequence[Brief], pause: Callable[[], None] = lambda: None
    ) -> list[Written]:
        """The new words for each brief. `pause` is called between steps, and may write too."""
        tries = [
            (index, stream)
            for index, brief in enumerate(briefs)
            for stream in range(_TRIES if brief.careful else 1)
        ]
        tries.sort(key=lambda attempt: -briefs[attempt[0]].song.bars)  # the batch then ends evenly
        best: list[tuple[float, Written]] = [(-math.inf, [])] * len(briefs)
        for (index, stream), fit, words in self.sing(briefs, tries, pause):
            # Gumbel noise makes the choice a draw in proportion to each try's likelihood.
            luck = -math.log(-math.log(uniform(briefs[index].seed, stream, 0)))
            best[index] = max(best[index], (fit + luck, words))
        return [words for _, words in best]

    def prepare(self, brief: Brief) -> tuple[Sheet, Records]:
        """The brief's sheet, and the manner in which it is sung."""
        sheet = sheet_of(brief.song, brief.given)
        for name, spans in (("free", brief.free), ("hidden", brief.hidden)):
            for start, end in spans:
                sheet.slots[name][start:end] = 1
        sheet.slots["free"][sheet.slots["given_length"] > 0] = 0
        manner = cast(self._manners, brief, sheet)
        if brief.density:  # the true tempo would pull the model back to its usual density
            sheet.setting["tempo"] = manner["tempo"]
        return sheet, manner

    @torch.inference_mode()
    def sing(
        self,
        briefs: Sequence[Brief],
        tries: list[tuple[int, int]],
        pause: Callable[[], None] = lambda: None,
    ) -> Iterator[tuple[tuple[int, int], float, Written]]:
        """Each try, a brief's index and a stream of draws, with its fit and its words."""
        rows, slots = min(LANES, len(tries)), max(slots_in(brief.song) for brief in briefs)
        memory = empty_memory(rows, slots)
        pitches, starts = np.zeros((2, rows, slots), np.int64)
        takes = draws.Takes(np.zeros(rows, draws.TAKE), pitches, starts, self._copies.hashes)
        waiting = (
            (attempt, *prepared)
            for index, attempts in groupby(tries, lambda attempt: attempt[0])
            for prepared in [self.prepare(briefs[index])]
            for attempt in attempts
        )
        in_lane: dict[int, tuple[int, int]] = {}

        def refill(lane: int) -> bool:
            if upcoming := next(waiting, None):
                in_lane[lane], sheet, manner = upcoming
                index, stream = in_lane[lane]
                begin(memory, lane, sheet, manner)
                takes.settings[lane] = _take(briefs[index], stream)
            return bool(upcoming)

        lanes = np.array([lane for lane in range(rows) if refill(lane)])
        state = self._network.tilts.new_zeros(2, rows, self._network.lstm.hidden_size)
        cues = [empty_cues(choice, rows) for choice in CHOICES]
        while len(lanes):
            over = self._until_a_song_ends(memory, takes, lanes, state, cues, pause)
            state[:, over] = 0
            going_on = np.ones(len(lanes), bool)
            for row, lane in zip(over.tolist(), lanes[over].tolist(), strict=True):
                yield in_lane[lane], takes.settings[lane]["fit"], _new_words(memory, takes, lane)
                going_on[row] = refill(lane)
            lanes, state = lanes[going_on], state[:, going_on]

    def _until_a_song_ends(
        self,
        memory: Memory,
        takes: draws.Takes,
        lanes: np.ndarray,
        state: Tensor,
        cues: list[Cues],
        pause: Callable[[], None],
    ) -> np.ndarray:
        """Returns the rows that ended. `state` is the LSTM's, and is updated in place."""
        cues = [Cues(*(array[: len(lanes)] for array in arrays)) for arrays in cues]
        shared = [as_tensors(arrays, torch.device("cpu")) for arrays in cues]

        def logits(choice: int) -> np.ndarray:
            told = shared[0].situation, *shared[choice]
            if not state.is_cpu:
                told = tuple(tensor.to(state.device) for tensor in told)
            array: np.ndarray = self._steps[choice](state, *told).cpu().numpy()
            return array

        # Fusing operations would change how they round, and so which song a seed gives.
        with torch.jit.optimized_execution(False):  # type: ignore[attr-defined]
            over = np.zeros(len(lanes), bool)
            while True:
                pause()
                draws.cue_onsets(memory, lanes, cues[0])
                draws.draw_onsets(memory, takes, lanes, logits(0), cues[1])
                draws.draw_pitches(memory, takes, lanes, logits(1), cues[2])
                if draws.draw_lengths(memory, takes, lanes, logits(2), over):
                    return np.flatnonzero(over)


def _take(brief: Brief, stream: int) -> tuple[float, ...]:
    low, high = brief.range or PIANO
    first, last = (brief.free[0][0], brief.free[-1][1]) if brief.free else (0, 0)
    end = min(last + _FOLLOWING * brief.careful, slots_in(brief.song))
    return brief.seed, stream, 0, brief.temperature, 0, low, high, first, end, 0


def _new_words(memory: Memory, takes: draws.Takes, lane: int) -> Written:
    notes = memory.notes[lane, 1 : memory.progress[lane]["notes"]]
    new = memory.slots[lane]["given_length"][notes["start"]] == 0
    starts, pitches, lengths = notes["start"], takes.pitches[lane, : len(notes)], notes["length"]
    return list(
        zip(starts[new].tolist(), pitches[new].tolist(), lengths[new].tolist(), strict=True)
    )
