from itertools import combinations

import numpy as np
import pytest

from topline.music.guard import CopyIndex
from topline.music.pitch import Range
from topline.music.song import ChordSpan, Note
from topline.preference.grid import grid_of, notes_of
from topline.preference.history import History
from topline.preference.likeness import AUDIBLE, audible_gaps, distances, variety
from topline.preference.optimiser import STOPS, shipped_optimiser
from topline.preference.simulation import trial
from topline.preference.simulation.methods import CONDITIONS
from topline.preference.space import Frame, Melodies

LEAPING = [Note(pitch, 24 * beat, 24) for beat, pitch in enumerate([60, 72, 64, 76, 67, 79])]


def after(optimiser, rounds, stop="auto", history=None, place=lambda shown: 0):
    """Yields the history and the four candidates of each round after the first."""
    history = history or History(optimiser.first_round()).answered(0)
    for _ in range(rounds):
        new = optimiser.next_round(history, STOPS[stop])
        shown = history.melodies.at([history.choices().options[-1, 0]]).joined(new)
        history = history.showing(new).answered(place(shown))
        yield history, shown


def test_the_slider_has_the_papers_values_of_beta():
    assert [STOPS[stop].beta for stop in range(6)] == [0, 0.01, 0.04, 0.16, 0.64, 2.56]


@pytest.mark.parametrize(
    "frame",
    [
        Frame(),
        Frame(2, voice=Range(60, 67), chords=(ChordSpan("C5", 0, 192),), likes=((LEAPING[0],),)),
    ],
    ids=["usual", "cramped"],
)
def test_the_four_are_audibly_different_even_when_only_exploiting(frame):
    for _, shown in after(shipped_optimiser(frame), 60, stop=0):
        for a, b in combinations(range(4), 2):
            assert audible_gaps(shown.sounds, shown.sounds[a])[b] >= AUDIBLE
            tunes = ([(n.pitch, n.start) for n in notes_of(shown.grids[at])] for at in (a, b))
            assert next(tunes) != next(tunes)


def test_no_melody_is_offered_twice(optimiser):
    *_, (history, _) = after(optimiser, 40, stop=0)
    assert len(set(history.melodies.keys)) == 4 + 3 * 40


def test_the_preview_rises_along_the_slider_and_is_what_comes(optimiser):
    previews = []
    for history, _ in after(optimiser, 6):
        foretold = optimiser.varieties(history._replace(answers=history.answers[:-1]))
        ((_, shown),) = after(optimiser, 1, 4, history)
        came = variety(shown.sounds) / optimiser.space.variety
        assert foretold["4"] == pytest.approx(came, abs=1e-3)
        previews.append([foretold[str(stop)] for stop in range(6)])
    assert (np.diff(np.mean(previews, 0)) > 0).all()


def test_the_round_after_an_edit_varies_the_edit_whatever_came_before(optimiser):
    *_, (history, _) = after(optimiser, 12)
    grid = grid_of(LEAPING)[None]
    edit = Melodies.of(optimiser.space.encode(grid), grid)
    edited = history._replace(answers=history.answers[:-1]).answered(2, edit)
    ((_, shown),) = after(optimiser, 1, 1, edited)
    assert notes_of(shown.grids[0]) == LEAPING
    nearest_without = distances(optimiser.space.atlas.sounds, edit.sounds).min()
    assert distances(shown.sounds[1:], edit.sounds).max() < nearest_without


def test_a_melody_of_a_training_song_is_never_offered(optimiser):
    def offered(guard):
        own = optimiser._replace(guard=guard)
        rounds = [own.first_round(), *(shown.at([1, 2, 3]) for _, shown in after(own, 3))]
        return [notes_of(grid) for shown in rounds for grid in shown.grids]

    def copies(melodies):
        return [notes for notes in melodies if guard.longest_match(notes) == len(notes)]

    unguarded = offered(CopyIndex.of([LEAPING]))
    guard = CopyIndex.of(unguarded)
    assert len(copies(unguarded)) > 6
    assert not copies(offered(guard))


@pytest.mark.parametrize("chooser", [trial.Chooser(), trial.Chooser(trial.NOISY)])
def test_the_default_setting_beats_random_search(optimiser, chooser):
    ours, random = (
        trial.play_many(optimiser, CONDITIONS[name], chooser, range(12), 12).distance[:, 4:].mean()
        for name in ("Automatic", "Random")
    )
    assert ours < 0.85 * random


def test_the_search_follows_a_user_who_changes_their_mind(optimiser):
    atlas = optimiser.space.atlas
    low, high = atlas.at(np.argsort(atlas.sounds[:, 0])[[300, -300]]).sounds

    def nearest(target):
        return lambda shown: int(distances(shown.sounds, target[None]).argmin())

    *_, (history, before) = after(optimiser, 10, place=nearest(low))
    *_, (_, now) = after(optimiser, 15, 4, history, nearest(high))
    assert distances(now.sounds, high[None]).min() < distances(before.sounds, high[None]).min() / 3
