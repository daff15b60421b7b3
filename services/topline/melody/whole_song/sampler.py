"""Writing many songs at once. When a song ends, the next takes over its lane of the batch."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np

from topline.melody.brief import Brief
from topline.melody.chance import uniform
from topline.melody.sixteenths import Written, slots_in
from topline.melody.whole_song.batch import Batch
from topline.melody.whole_song.casting import cast
from topline.melody.whole_song.sheet import Records, Sheet, sheet_of
from topline.melody.whole_song.stepper import Stepper
from topline.music.guard import CopyIndex

_LANES = 128
_TRIES = 16  # for a careful brief
Try = tuple[int, int]  # a brief's index, and a stream of draws


class Sampler:
    """Holds nothing of a song, so a call may be made from within another's `pause`."""

    def __init__(self, stepper: Stepper, copies: CopyIndex) -> None:
        self._stepper, self._copies = stepper, copies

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
        manner = cast(self._stepper.manners, brief, sheet)
        if brief.density:  # the true tempo would pull the model back to its usual density
            sheet.setting["tempo"] = manner["tempo"]
        return sheet, manner

    def sing(
        self, briefs: Sequence[Brief], tries: list[Try], pause: Callable[[], None] = lambda: None
    ) -> Iterator[tuple[Try, float, Written]]:
        """Each try, with its fit and its words."""
        lanes, slots = min(_LANES, len(tries)), max(slots_in(brief.song) for brief in briefs)
        batch, opening = (Batch(self._stepper, self._copies, size, slots) for size in (lanes, 1))

        def opened() -> Iterator[Try]:
            """A brief's opening is heard once, and all its tries branch from there."""
            for index, attempts in groupby(tries, lambda attempt: attempt[0]):
                opening.begin(briefs[index], *self.prepare(briefs[index]), pause)
                yield from attempts

        waiting, free = opened(), list(range(lanes))
        in_lane: dict[int, Try] = {}
        while True:
            for lane, attempt in zip(free, waiting, strict=False):
                batch.branch(lane, opening, stream=attempt[1])
                in_lane[lane] = attempt
            if not in_lane:
                return
            free = batch.until_a_song_ends(np.array(sorted(in_lane)), pause)
            for lane in free:
                yield in_lane.pop(lane), batch.fit(lane), batch.new_words(lane)
