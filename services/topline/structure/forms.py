"""Drawing the form of a song of about three minutes."""

from bisect import bisect
from collections.abc import Sequence
from itertools import groupby
from random import Random

from topline.music.song import PARTS, Part
from topline.structure.arrays import Arrays, normalised_rows

LENGTHS = (2, 4, 8, 16)  # bars in a block
MOST_CHORUSES = 3  # the chain counts choruses up to here, so that it knows when to end
BLOCKS = len(PARTS) * (MOST_CHORUSES + 1)
_SECONDS = (160, 205)
_TRIES = 200

Plan = list[tuple[Part, int]]


def block_state(part: Part, choruses_before: int) -> int:
    return len(PARTS) * min(choruses_before, MOST_CHORUSES) + PARTS.index(part)


def blocks(plan: Sequence[tuple[Part, int]]) -> Plan:
    return [(part, sum(bars for _, bars in run)) for part, run in groupby(plan, lambda s: s[0])]


class FormModel:
    def __init__(self, arrays: Arrays) -> None:
        # Moves that few songs make are mostly quirks of labelling.
        self._moves = (
            normalised_rows(arrays.block_moves * (arrays.block_moves > 0.04)).cumsum(1).tolist()
        )
        self._bars = arrays.block_bars.cumsum(1)[:, :-1].tolist()

    def draw(self, tempo: float, rng: Random) -> Plan:
        """The first believable form that lasts long enough, or else the nearest in length."""
        bar_seconds = 240 / tempo
        drawn: list[tuple[float, Plan]] = []
        while len(drawn) < _TRIES:
            plan = self._sections(self._believable_parts(rng), rng)
            seconds = bar_seconds * sum(bars for _, bars in plan)
            if _SECONDS[0] <= seconds <= _SECONDS[1]:
                return plan
            drawn.append((abs(seconds - 180), plan))
        return min(drawn)[1]

    def _believable_parts(self, rng: Random) -> list[Part]:
        while True:
            parts: list[Part] = []
            state = BLOCKS
            while (state := bisect(self._moves[state], rng.random())) < BLOCKS:
                parts.append(PARTS[state % len(PARTS)])
            if (
                parts[:2] == ["intro", "verse"]
                and parts[-2:] == ["chorus", "outro"]
                and parts.count("verse") >= 2 <= parts.count("chorus")
                and parts.count("intro") == parts.count("outro") == 1 >= parts.count("bridge")
                and parts.count("interlude") <= 2
                and "bridge" not in parts[: parts.index("chorus")]
            ):
                return parts

    def _sections(self, parts: list[Part], rng: Random) -> Plan:
        """A part keeps its length. A block of 16 bars is the same eight twice."""
        plan: Plan = []
        usual: dict[Part, int] = {}
        for part in parts:
            bars = LENGTHS[bisect(self._bars[PARTS.index(part)], rng.random())]
            if part in ("verse", "chorus"):
                plan += [(part, 8)] * (2 if bars == 16 else 1)
            else:
                longest = 8 if part in ("pre-chorus", "bridge") else 4
                plan.append((part, usual.setdefault(part, min(max(bars, longest // 2), longest))))
        return plan
