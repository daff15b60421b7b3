import math

import pytest

from tests.songs import TUNE, song_of
from topline.music.metrics import melody_statistics, note_table, phrase_spans, song_statistics


def test_statistics_of_a_known_melody():
    figures = melody_statistics(note_table(song_of("verse:1", "C", [60, 62, 64, 72])), bars=1)
    assert figures["notes a bar"] == 4
    assert figures["range"] == 12
    assert figures["on chord"] == 0.75
    assert figures["leap mean"] == pytest.approx(4)


def test_an_exact_repeat_is_wholly_alike():
    figures = song_statistics(song_of("verse:4 verse:4", pitches=TUNE * 2))
    assert figures["repeats: same words, wholly"] == figures["same words at lag 64"] == 1


def test_a_song_without_notes_has_the_same_statistics_all_finite():
    empty = song_statistics(song_of(pitches=[]))
    assert empty.keys() == song_statistics(song_of()).keys()
    assert all(map(math.isfinite, empty.values()))


def test_phrases_are_sung_throughout_and_do_not_overlap():
    song = song_of("intro:2 verse:4 verse:4 chorus:4 interlude:2 chorus:9")
    assert [(start // 96, end // 96) for start, end in phrase_spans(song)] == [(2, 10), (16, 24)]
