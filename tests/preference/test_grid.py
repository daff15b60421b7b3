import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from topline.music.song import Note, Section, Song
from topline.preference.grid import MIDDLE, contour, grid_of, notes_of, phrases


@given(st.dictionaries(st.integers(0, 31), st.tuples(st.integers(0, 127), st.integers(1, 9))))
def test_notes_on_sixteenths_survive_the_grid(events):
    starts = sorted(events)
    notes = [
        Note(events[start][0], 6 * start, 6 * min(events[start][1], following - start))
        for start, following in zip(starts, [*starts[1:], 32], strict=False)
    ]
    assert notes_of(grid_of(notes)) == notes


def test_notes_off_the_grid_are_rounded_and_the_shortest_is_kept():
    notes = [Note(60, 0, 8), Note(62, 8, 8), Note(64, 16, 8), Note(65, 191, 1)]
    assert notes_of(grid_of(notes)) == [
        Note(60, 0, 6),
        Note(62, 6, 12),
        Note(64, 18, 6),
        Note(65, 186, 6),
    ]


def test_a_contour_holds_its_pitch_through_rests():
    line = contour(grid_of([Note(60, 12, 6), Note(67, 96, 6)]))
    assert line.tolist() == [60] * 16 + [67] * 16


def test_phrases_are_sung_bars_moved_to_c_and_to_the_middle_octave():
    sections = [Section("intro", "i", 2), Section("verse", "A", 4)]
    song = Song(
        key="D major", tempo=90, sections=sections, melody=[Note(45, 0, 9), Note(45, 192, 24)]
    )
    (found,) = phrases([song])
    assert notes_of(found) == [Note(67, 0, 24)]
    assert np.abs(contour(found).mean() - MIDDLE) <= 6
