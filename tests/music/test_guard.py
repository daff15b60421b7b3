import numpy as np
import pytest

from tests.songs import TUNE, song_of
from topline.music.guard import CopyIndex
from topline.music.song import Note

MELODY = song_of().melody
INDEX = CopyIndex.of([MELODY])


@pytest.mark.parametrize(
    ("notes", "longest"), [(16, 16), (12, 12), (11, 11), (7, 7), (5, 0), (0, 0)]
)
def test_a_match_is_found_in_any_key_at_any_time_and_with_any_lengths(notes, longest):
    moved = [Note(note.pitch + 5, note.start + 42, 6) for note in MELODY[:notes]]
    assert INDEX.longest_match(moved) == longest


def test_another_rhythm_is_not_a_match():
    assert INDEX.longest_match([Note(pitch, 12 * n, 12) for n, pitch in enumerate(TUNE)]) == 0


def test_a_run_of_few_intervals_belongs_to_nobody():
    trill = [Note(60 + 2 * (n % 2), 12 * n, 12) for n in range(20)]
    assert CopyIndex.of([trill]).longest_match(trill) == 0


def test_a_large_index_misses_none_of_its_melodies_and_invents_no_copy():
    rng = np.random.default_rng(0)
    melodies = [
        [Note(pitch, 12 * n, 12) for n, pitch in enumerate(rng.integers(40, 90, 100).tolist())]
        for _ in range(400)
    ]
    index = CopyIndex.of(melodies[:300], also=INDEX.to_bytes())
    assert {index.longest_match(melody) for melody in melodies[:300]} == {100}
    assert max(index.longest_match(melody) for melody in melodies[300:]) < 8
    assert index.longest_match(MELODY) == 16
