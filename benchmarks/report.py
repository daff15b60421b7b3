"""The rows of the benchmark table."""

from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: float
    unit: str = ""
    at_least: float | None = None  # the goal, if there is one
    at_most: float | None = None

    def __str__(self) -> str:
        bounds = {"≥": self.at_least, "≤": self.at_most}
        wanted = " and ".join(f"{sign} {b:g}" for sign, b in bounds.items() if b is not None)
        met = (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )
        goal = wanted and f"goal {wanted}: {'met' if met else 'MISSED'}"
        value = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        return f"{self.name:<66}{value:>10} {self.unit:<10} {goal}".rstrip()
