from collections import Counter
from math import inf
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from benchmarks.study_simulation import design_of
from topline.study.assignment import cells_of, next_place
from topline.study.design import parse_design
from topline.study.examples import example
from topline.study.steps import at_place


@given(st.integers(1, 15), st.integers(0, 20), st.integers(1, 6), st.integers(1, 60))
def test_any_number_of_places_is_balanced_and_repeats_no_song(trials, spare, conditions, places):
    songs, counts = trials + spare, Counter()
    for place in range(places):
        cells = cells_of(place, trials, songs, conditions, 7)
        assert len({song for song, _ in cells}) == trials
        counts.update(cells)
    filled = [counts[song, c] for song in range(songs) for c in range(conditions)]
    assert max(filled) - min(filled) <= 1


def test_each_participant_meets_the_conditions_about_equally():
    for place in range(200):
        counts = Counter(condition for _, condition in cells_of(place, 12, 100, 3, 1))
        assert all(3 <= counts[condition] <= 5 for condition in range(3))


def test_an_abandoned_place_goes_out_before_a_new_one():
    assert next_place([(3, 10), (5, inf), (4, 400)], made=9, wanted=20, idle=300) == 4
    assert next_place([(3, 10), (4, 100)], made=9, wanted=20, idle=300) == 9


def test_once_all_places_are_out_the_most_silent_holder_is_replaced():
    assert next_place([(3, 10), (4, 100)], made=20, wanted=20, idle=300) == 4
    assert next_place([(3, 10), (4, 20)], made=20, wanted=20, idle=300) == 20


def test_nobody_hears_a_song_twice_even_in_practice_or_a_check():
    design = design_of("turing", 3, 50, 6, 9)
    for place in range(50):
        steps = at_place(design, range(9), place)
        assert len({step.song for step in steps}) == len(steps) == 9


def test_neither_position_nor_side_nor_play_order_tells_the_system():
    design, random = design_of("paired", 2, 50, 4, 8), Random(1)
    plans = [at_place(design, range(8), 0, random) for _ in range(400)]
    firsts = [next(step for step in plan if step.kind == "trial") for plan in plans]
    seen = Counter((step.systems, step.first) for step in firsts)
    assert len(seen) == 4
    assert min(seen.values()) > 70
    assert len({step.song for step in firsts}) == 4
    assert len({step.order for step in firsts}) == 6


def test_the_two_ways_of_searching_take_turns_at_coming_first():
    design = parse_design(example("tool"))
    tasks = ([s.method for s in at_place(design, [], p) if s.kind == "task"] for p in range(2))
    assert list(tasks) == [["slider", "automatic"], ["automatic", "slider"]]
