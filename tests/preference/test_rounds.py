from hypothesis import given, settings
from hypothesis import strategies as st

from topline.music.song import Note, single_line
from topline.preference import rounds
from topline.preference.rounds import PastRound, make_round

edits = st.lists(
    st.builds(Note, st.integers(21, 108), st.integers(0, 180), st.integers(1, 12)),
    min_size=1,
    max_size=64,
).map(single_line)


@settings(max_examples=15)
@given(edits, st.sampled_from([0, 5, "auto"]))
def test_any_edit_is_kept_and_followed_by_three_singable_melodies(optimiser, edit, exploration):
    first = make_round(optimiser, [], 1).candidates
    kept, *new = make_round(optimiser, [PastRound(1, first, "1b", exploration, edit)], 2).candidates
    assert kept.melody == edit
    assert len({tuple(candidate.melody) for candidate in new}) == 3
    assert all(57 <= note.pitch <= 79 for candidate in new for note in candidate.melody)


def test_the_favourite_outlasts_the_rounds_that_are_recalled(optimiser, monkeypatch):
    monkeypatch.setattr(rounds, "RECALLED", 2)
    edit = [Note(60, 0, 96), Note(64, 96, 96)]
    past = [PastRound(1, make_round(optimiser, [], 1).candidates, "1d", 3, edit)]
    for number in range(2, 7):
        shown = make_round(optimiser, past, number).candidates
        assert [c.id for c in shown] == ["1e", f"{number}b", f"{number}c", f"{number}d"]
        assert shown[0].melody == edit
        past.append(PastRound(number, shown, "1e", 3, None))
