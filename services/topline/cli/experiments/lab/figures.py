"""One look for all the experiments' figures."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from topline.cli.experiments.lab.estimates import Estimate


def panels(*titles: str, rows: int = 1) -> tuple[Figure, list[Axes]]:
    figure = Figure((10, 3.1 * rows), layout="constrained")
    columns = -(-len(titles) // rows)
    axes = [figure.add_subplot(rows, columns, place + 1) for place in range(len(titles))]
    for panel, title in zip(axes, titles, strict=True):
        panel.set_title(title, fontsize="medium")
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def curve(
    panel: Axes,
    places: Sequence[float] | Sequence[str],
    points: Sequence[Estimate],
    label: str = "",
) -> None:
    """A line, with its intervals as a band."""
    values, lows, highs = np.array(points).T
    (line,) = panel.plot(places, values, marker=".", label=label)
    panel.fill_between(np.array(places), lows, highs, alpha=0.15, color=line.get_color(), lw=0)


def bars(panel: Axes, names: Sequence[str], points: Sequence[Estimate]) -> None:
    values, lows, highs = np.array(points).T
    panel.bar(names, values, yerr=np.abs([values - lows, highs - values]), width=0.6, capsize=3)
