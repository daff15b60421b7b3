"""The choices that still count in a search, in the form that the optimiser reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topline.preference.grid import Grids
from topline.preference.ideal import Choices
from topline.preference.space import Melodies

EDIT_FADES = 0.7  # an edit's hold on the ideal, after each later round


class Answer(NamedTuple):
    """One round's outcome. In all but the first, the favourite is shown in place 0."""

    place: int  # of the chosen candidate
    edited: bool = False


class History(NamedTuple):
    melodies: Melodies  # the first four; then each round's edit, if any, and its three successors
    answers: Sequence[Answer] = ()

    def answered(self, place: int, edit: Melodies | None = None) -> "History":
        melodies = self.melodies.joined(edit) if edit else self.melodies
        return History(melodies, [*self.answers, Answer(place, edit is not None)])

    def showing(self, new: Melodies) -> "History":
        return History(self.melodies.joined(new), self.answers)

    def choices(self) -> Choices:
        options, written = [], np.zeros(len(self.melodies.grids))
        favourite, new = 0, 1
        for number, (place, edited) in enumerate(self.answers, 1):
            shown, new = [favourite, new, new + 1, new + 2], new + 3
            favourite = shown.pop(place)
            options.append([favourite, *shown])
            if edited:
                options.append([new, favourite, favourite, favourite])
                written *= 0.25  # a fresh edit says more than any before it
                written[new] = EDIT_FADES ** (len(self.answers) - number)
                favourite, new = new, new + 1
        return Choices(self.melodies.sounds, np.array(options), written)

    def last_edit(self) -> Grids | None:
        """(1, STEPS)"""
        edits = [number for number, answer in enumerate(self.answers, 1) if answer.edited]
        return self.melodies.grids[[3 * edits[-1] + len(edits)]] if edits else None
