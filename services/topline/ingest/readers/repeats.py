"""The order in which written bars are played: repeats, endings, D.C., D.S., Fine and codas."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from topline.intake.limits import check_bars

_SIGNS_IN_WORDS = {
    "dacapo": re.compile(r"\bd\.\s*c\b|\bdc al\b|\bda capo\b"),
    "dalsegno": re.compile(r"\bd\.\s*s\b|\bds al\b|\bdal segno\b"),
    "tocoda": re.compile(r"^to coda\b"),
    "fine": re.compile(r"^fine\W*$"),
}
SIGNS = (*_SIGNS_IN_WORDS, "segno", "coda")


@dataclass
class Route:
    """The signs on one bar that steer the player."""

    opens: bool = False
    times: int = 0  # how often the passage that this bar closes is played
    passes: frozenset[int] = frozenset()  # of the ending that holds it
    signs: set[str] = field(default_factory=set)


def signs_in(words: str) -> set[str]:
    return {sign for sign, pattern in _SIGNS_IN_WORDS.items() if pattern.search(words.lower())}


def playing_order(routes: Sequence[Route]) -> list[int]:
    """Indices of bars as played. After a D.C. or D.S., repeats are not taken again."""
    last_pass = _last_passes(routes)
    segno = next((bar for bar, route in enumerate(routes) if "segno" in route.signs), None)
    codas = [bar for bar, route in enumerate(routes) if route.signs & {"coda", "tocoda"}]
    order: list[int] = []
    bar, opening, turn, jumped = 0, 0, 1, False
    while bar < len(routes):
        route = routes[bar]
        after_endings = bar and routes[bar - 1].passes and not route.passes
        if bar != opening and (after_endings or (route.opens and not route.passes)):
            opening, turn = bar, 1
        if route.passes and (last_pass[bar] if jumped else turn) not in route.passes:
            bar += 1
            continue
        order.append(bar)
        check_bars(len(order) / 2)  # a bar may be written in two halves
        times = max(route.times, last_pass[bar]) if route.times else 0
        back_to = 0 if "dacapo" in route.signs else segno if "dalsegno" in route.signs else None
        if jumped and "fine" in route.signs:
            break
        if jumped and len(codas) > 1 and bar == codas[0]:
            bar = codas[-1]
        elif turn < times and not jumped:
            bar, turn = opening, turn + 1
        elif back_to is not None and not jumped:
            bar, jumped = back_to, True
        else:
            bar += 1
            if route.times and not route.passes:
                opening, turn = bar, 1
    return order


def _last_passes(routes: Sequence[Route]) -> list[int]:
    """For each bar under an ending, the highest number among that ending and those after it."""
    last = [0] * (len(routes) + 1)
    for bar in reversed(range(len(routes))):
        if routes[bar].passes:
            last[bar] = max(*routes[bar].passes, last[bar + 1])
    return last
