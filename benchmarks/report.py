"""The rows of the benchmark table."""

from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: float
    unit: str = ""
    at_least: float | None = None  # the goal, if there is one
    at_most: float | None = None

    def __str__(self) -> str:
        goal = ""
        if self.at_least is not None:
            goal = f"goal ≥ {self.at_least:g}: {_verdict(self.value >= self.at_least)}"
        if self.at_most is not None:
            goal = f"goal ≤ {self.at_most:g}: {_verdict(self.value <= self.at_most)}"
        value = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        return f"{self.name:<66}{value:>10} {self.unit:<10} {goal}".rstrip()


def _verdict(met: bool) -> str:
    return "met" if met else "MISSED"
