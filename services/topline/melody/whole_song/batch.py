"""Songs being written side by side, each in a lane: their memory, their draws and their state."""

from collections.abc import Callable
from typing import Any

import numpy as np

from topline.melody.brief import Brief
from topline.melody.sixteenths import BAR_SLOTS, Written, slots_in
from topline.melody.whole_song import draws
from topline.melody.whole_song.cues import CHOICES, Cues, empty_cues
from topline.melody.whole_song.memory import begin, empty_memory
from topline.melody.whole_song.sheet import Records, Sheet
from topline.melody.whole_song.stepper import Stepper
from topline.music.guard import CopyIndex
from topline.music.pitch import PIANO

_FOLLOWING = 4 * BAR_SLOTS  # how much of what comes after a careful brief's bars must fit
_REACH = BAR_SLOTS  # how far past its cursor a step can start a note


class Batch:
    def __init__(self, stepper: Stepper, copies: CopyIndex, lanes: int, slots: int) -> None:
        self._stepper, self._state = stepper, stepper.new_state(lanes)
        self._memory = empty_memory(lanes, slots)
        pitches, starts = np.zeros((2, lanes, slots), np.int64)
        self._takes = draws.Takes(np.zeros(lanes, draws.TAKE), pitches, starts, copies.hashes)
        self._cues = [empty_cues(choice, lanes) for choice in CHOICES]

    def begin(self, brief: Brief, sheet: Sheet, manner: Records, pause: Callable[[], None]) -> None:
        """Start the first lane, and let it hear the given notes for as long as no step can reach a
        free slot. There is nothing to choose there, so most of the network can rest."""
        begin(self._memory, 0, sheet, manner)
        low, high = brief.range or PIANO
        first, last = (brief.free[0][0], brief.free[-1][1]) if brief.free else (0, 0)
        takes, heard = self._takes.settings, first - _REACH
        takes[0] = brief.seed, 0, 0, brief.temperature, 0, low, high, first, heard, 0
        self._state[:, 0] = 0
        if brief.song.melody and heard > 0:
            self.until_a_song_ends(np.array([0]), pause, choosing=False)
        takes["end"][0] = min(last + _FOLLOWING * brief.careful, slots_in(brief.song))

    def branch(self, lane: int, source: "Batch", stream: int) -> None:
        """Go on, with another stream of draws, from where the first lane of `source` is."""
        for ours, theirs in zip(self._lanes(), source._lanes(), strict=True):
            ours[lane : lane + 1].view(np.uint8)[:] = theirs[:1].view(np.uint8)
        self._takes.settings["stream"][lane], self._state[:, lane] = stream, source._state[:, 0]

    def until_a_song_ends(
        self, lanes: Any, pause: Callable[[], None], choosing: bool = True
    ) -> list[int]:
        """Step these lanes together, and return those that ended."""
        memory, takes, state = self._memory, self._takes, self._state[:, lanes]
        cues = [Cues(*(array[: len(lanes)] for array in arrays)) for arrays in self._cues]
        onsets, pitches, lengths = cues
        over = np.zeros(len(lanes), bool)

        def logits(choice: int) -> Any:
            if choosing:
                return self._stepper.logits(choice, state, cues[choice], onsets.situation)
            return np.zeros((len(lanes), CHOICES[choice].options), np.float32)

        while not over.any():
            pause()
            draws.cue_onsets(memory, lanes, onsets)
            self._stepper.hear(state, onsets)
            draws.draw_onsets(memory, takes, lanes, logits(0), pitches)
            draws.draw_pitches(memory, takes, lanes, logits(1), lengths)
            draws.draw_lengths(memory, takes, lanes, logits(2), over)
        self._state[:, lanes] = state
        ended: list[int] = lanes[over].tolist()
        return ended

    def fit(self, lane: int) -> float:
        """The log-likelihood of the given notes that follow the lane's new ones."""
        return float(self._takes.settings[lane]["fit"])

    def new_words(self, lane: int) -> Written:
        notes = self._memory.notes[lane, 1 : self._memory.progress[lane]["notes"]]
        new = self._memory.slots[lane]["given_length"][notes["start"]] == 0
        columns = notes["start"], self._takes.pitches[lane, : len(notes)], notes["length"]
        return list(zip(*(column[new].tolist() for column in columns), strict=True))

    def _lanes(self) -> list[Any]:
        """Every array that has a row for each lane."""
        return [*self._memory, self._takes.settings, self._takes.pitches, self._takes.starts]
