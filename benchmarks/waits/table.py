"""One row for each thing that a user can do, with the longest wait first."""

import re
from collections import defaultdict
from collections.abc import Iterable

from benchmarks.waits.meter import Timing

_HEAD = ["", "Cold", "Warm", "Cold ×10", "Warm ×10", "CPU", "MB", "Ratio", "Ratio ×10", "To"]
_NUMBERS = range(1, len(_HEAD) - 1)


def as_text(timings: Iterable[Timing]) -> list[str]:
    rows = [["Milliseconds", *_HEAD[1:]], *_rows(timings)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.rjust(width) if place in _NUMBERS else cell.ljust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]


def as_markdown(timings: Iterable[Timing]) -> str:
    rule = ["--:" if place in _NUMBERS else "---" for place in range(len(_HEAD))]
    rows = [[f"`{name}`", *cells] for name, *cells in _rows(timings)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (_HEAD, rule, *rows))


def into_page(page: str, table: str) -> str:
    """The Markdown page, with this table in place of its last."""
    *_, last = re.finditer(r"(?:^\|.*\n)+", page, re.MULTILINE)
    return page[: last.start()] + table + page[last.end() :]


def _rows(timings: Iterable[Timing]) -> list[list[str]]:
    """Where a pass does something more than once, its slowest time counts."""
    by_name: defaultdict[str, dict[tuple[int, bool], Timing]] = defaultdict(dict)
    for timing in sorted(timings, key=lambda timing: -timing.seconds):
        by_name[timing.name].setdefault((timing.scale, timing.warm), timing)
    return [_row(name, cells) for name, cells in by_name.items()]


def _row(name: str, cells: dict[tuple[int, bool], Timing]) -> list[str]:
    waits = [cells.get((scale, warm)) for scale in (1, 10) for warm in (False, True)]
    longest = max(cells.values(), key=lambda timing: timing.seconds)
    ratios, against = ["", ""], ""
    for place, timing in enumerate(waits):  # a warm time with a baseline replaces the cold one
        if timing and timing.baseline:
            against, seconds = timing.baseline
            ratio = timing.seconds / seconds
            ratios[place // 2] = f"{ratio:,.{int(ratio < 10)}f}"
    return [
        name,
        *(f"{1000 * timing.seconds:,.0f}" if timing else "" for timing in waits),
        f"{1000 * longest.cpu:,.0f}",
        f"{max(timing.peak for timing in cells.values()) / 1e6:,.0f}",
        *ratios,
        against,
    ]
