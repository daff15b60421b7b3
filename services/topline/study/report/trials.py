"""The scored trials of a listening study, as arrays with one entry for each."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from topline.study.design import Design
from topline.study.questions import EXPERTISE, SILENT
from topline.study.records import Person
from topline.study.statistics.clustered import Clusters, Codes, Estimate, Mask, share
from topline.study.steps import ASPECTS

_LEVELS = {level: index for index, level in enumerate(EXPERTISE)}


class Trials(NamedTuple):
    raters: Codes
    songs: Codes
    usable: Mask  # the rater finished and broke no rule
    expertise: Codes  # an index into EXPERTISE
    late: Mask  # in the second half of the rater's trials
    left: Codes  # the system; in a Turing test, the only one
    right: Codes
    first: Codes  # the side that played first
    top: Codes  # the question that stood first
    said: Codes  # (trials, 3): human, confidence and known, or for each aspect the side chosen

    @property
    def clusters(self) -> Clusters:
        return Clusters(self.raters, self.songs)

    def where(self, kept: Mask) -> "Trials":
        return Trials._make(column[kept] for column in self)

    def share(self, yes: Mask, among: Mask, alpha: float) -> Estimate:
        return share(yes[among], self.clusters.where(among), alpha)


def trials_of(design: Design, people: Iterable[Person]) -> Trials:
    rows: list[Sequence[int]] = []
    for rater, person in enumerate(people):
        usable, expertise = person.usable, _LEVELS.get(person.expertise, 0)
        trials = (answer for answer in person.answers if answer.step.kind == "trial")
        for position, (step, given, _) in enumerate(trials):
            if given == SILENT:
                continue
            said: Sequence[int]
            if design.design == "paired":
                said = [given[aspect] == "B" for aspect in ASPECTS]
            else:
                said = given["source"] == "human", int(given["confidence"]), bool(given["known"])
            heard = step.systems[0], step.systems[-1], step.first, (step.order or (0,))[0]
            rows.append(
                (rater, step.song, usable, expertise, 2 * position >= design.trials, *heard, *said)
            )
    table = np.array(rows, np.int64).reshape(-1, 12)
    raters, songs, kept, levels, late, left, right, first, top = table.T[:9]
    return Trials(raters, songs, kept > 0, levels, late > 0, left, right, first, top, table[:, 9:])


def cell_range(design: Design, trials: Trials, songs: Sequence[int]) -> tuple[int, int]:
    """The fewest and the most answers that a song has under one condition."""
    systems = len(design.systems)
    counts = np.zeros((max(songs) + 1, systems, systems), int)
    np.add.at(counts, (trials.songs, *np.sort([trials.left, trials.right], axis=0)), 1)
    cells = np.array([counts[list(songs), pair[0], pair[-1]] for pair in design.conditions])
    return int(cells.min()), int(cells.max())
