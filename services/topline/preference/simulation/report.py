"""The figures, table and findings of a simulated experiment."""

import csv
import io
from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from topline.preference.grid import Floats
from topline.preference.simulation.methods import BETA_ALONE
from topline.preference.simulation.trial import Course

Courses = Mapping[str, Course]
_BY_BETA = (("Exploitation", "Intermediate", "Exploration"), tuple(BETA_ALONE))
_SHOWN_ROUNDS = (5, 10, 15, 25, 50)


def residuals_figure(courses: Courses, ear: str) -> bytes:
    panels = {"distance": ear.replace("dtw", "DTW"), "point_distance": "Euclidean, in the space"}
    return _figure(courses, "Distance from the chosen melody to the target", panels)


def variety_figure(courses: Courses) -> bytes:
    panels = {"variety": "soft-DTW", "point_variety": "Euclidean, in the space"}
    return _figure(courses, "Mean distance between two candidates", panels)


def _figure(courses: Courses, title: str, panels: Mapping[str, str]) -> bytes:
    figure = Figure((10, 3.8), layout="constrained")
    for place, (measure, label) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, 2, place, xlabel="Round", ylabel=label)
        for name, course in courses.items():
            values = getattr(course, measure)
            mean, deviation = values.mean(0), values.std(0, ddof=1)
            rounds = np.arange(1, len(mean) + 1)
            axes.plot(rounds, mean, "--" if name == "Random" else "-", label=name)
            axes.fill_between(rounds, mean - deviation, mean + deviation, alpha=0.09)
        axes.set(xlim=(1, len(mean)), ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle(f"{title}: mean and standard deviation of {len(values)} simulated searches")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    return picture.getvalue()


def table(courses: Courses) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(["condition", "measure", "round", "mean", "sd"])
    for name, course in courses.items():
        for measure, values in course._asdict().items():
            for number, trials in enumerate(values.T, 1):
                mean, deviation = trials.mean(), trials.std(ddof=1)
                rows.writerow([name, measure, number, f"{mean:.5g}", f"{deviation:.5g}"])
    return text.getvalue().encode()


def summary(courses: Courses) -> str:
    last = next(iter(courses.values())).distance.shape[1]
    shown = [number for number in _SHOWN_ROUNDS if number < last] + [last]
    heads = [*(f"round {number}" for number in shown), "all rounds", "variety", "mistakes"]
    lines = [f"{'Mean distance':<14}" + "".join(f"{head:>11}" for head in heads)]
    for name, course in courses.items():
        means = course.distance.mean(0)
        values = [*means[np.array(shown) - 1], means.mean(), course.variety[:, 1:].mean()]
        cells = "".join(f"{value:>11.1f}" for value in values)
        lines.append(f"{name:<14}{cells}{course.mistaken.mean():>11.0%}")
    return "\n".join([*lines, "", *findings(courses)]).rstrip()


def findings(courses: Courses) -> Iterator[str]:
    """The paper's two claims, each by the 95% intervals of differences within a trial."""
    for names in _BY_BETA:
        if courses.keys() >= set(names):
            varieties = [courses[name].variety[:, 1:] for name in names]
            rises = [_difference(higher, lower) for lower, higher in pairwise(varieties)]
            yield f"Variety rises with β ({', '.join(names)}): {_verdict(rises)}"
    rivals = [name for name in courses if name != "Adaptive"]
    if rivals and "Adaptive" in courses:
        ours = courses["Adaptive"].distance
        leads = [_difference(courses[name].distance, ours) for name in rivals]
        yield f"Adaptive is quickest (against {', '.join(rivals)}): {_verdict(leads)}"


def _difference(first: Floats, second: Floats) -> tuple[float, float]:
    """The mean over rounds, and half the width of its interval."""
    paired = (first - second).mean(1)
    return float(paired.mean()), float(stats.sem(paired) * stats.t.ppf(0.975, len(paired) - 1))


def _verdict(differences: list[tuple[float, float]]) -> str:
    verdict = "not shown"
    if all(mean > margin for mean, margin in differences):
        verdict = "yes"
    elif any(mean < -margin for mean, margin in differences):
        verdict = "no"
    return f"{verdict}, by " + ", ".join(f"{mean:+.1f} ± {m:.1f}" for mean, m in differences)
