"""A round as the user gets it, made from the rounds before it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from topline.music.key import parse_key
from topline.music.pitch import parse_range
from topline.music.request import hook_notes
from topline.music.search import Candidate, Exploration, Search
from topline.music.song import Note
from topline.preference.grid import grid_of, notes_of
from topline.preference.history import Answer, History
from topline.preference.optimiser import STOPS, Optimiser
from topline.preference.space import Frame, Melodies

RECALLED = 100  # the latest choices, which are all that a round is made from


class PastRound(NamedTuple):
    number: int
    candidates: list[Candidate]
    chosen: str
    exploration: Exploration
    edit: list[Note] | None


class Round(NamedTuple):
    candidates: list[Candidate]
    variety: dict[str, float]


def frame_of(search: Search) -> Frame:
    likes = tuple(tuple(hook_notes(like)) for like in search.likes)
    key, voice = parse_key(search.key), parse_range(search.range)
    return Frame(search.dimensions, key, voice, tuple(search.harmony()), likes)


def make_round(optimiser: Optimiser, past: Sequence[PastRound], number: int) -> Round:
    if not past:
        first = optimiser.first_round()
        return Round(_named(first, number, "abcd"), optimiser.varieties(History(first)))
    forgotten = max(len(past) - RECALLED, 0)
    optimiser, past = optimiser._replace(seed=optimiser.seed + forgotten), past[forgotten:]
    heard, answers = past[0].candidates[:1], []
    for round_ in past:
        place = [shown.id for shown in round_.candidates].index(round_.chosen)
        answers.append(Answer(place, round_.edit is not None))
        heard += round_.candidates[1:]
        favourite = round_.candidates[place]
        if round_.edit:
            (point,) = optimiser.space.encode(grid_of(round_.edit)[None]).round(4).tolist()
            favourite = Candidate(f"{round_.number}e", round_.edit, point)
            heard.append(favourite)
    points = np.array([shown.point for shown in heard])
    history = History(Melodies.of(points, np.array([grid_of(s.melody) for s in heard])), answers)
    new = optimiser.next_round(history, STOPS[past[-1].exploration])
    kept = Candidate(favourite.id, favourite.melody, favourite.point, favourite=True)
    return Round([kept, *_named(new, number, "bcd")], optimiser.varieties(history.showing(new)))


def _named(melodies: Melodies, number: int, letters: str) -> list[Candidate]:
    return [
        Candidate(f"{number}{letter}", notes_of(grid), point.round(4).tolist())
        for letter, grid, point in zip(letters, melodies.grids, melodies.points, strict=True)
    ]
