from msgspec.structs import replace

from tests.export.songs import pop_song
from topline.cli.evaluation.clashes import CLASH, tally
from topline.music.song import BAR, Band, Note


def tally_of(melody, **tracks):
    return tally(replace(pop_song("intro:1 verse:1", melody=melody), band=Band(**tracks)))


def test_a_semitone_in_any_octave_clashes_for_as_long_as_both_notes_sound():
    keys = [Note(71, BAR, 48), Note(49, BAR + 18, 48), Note(60, BAR, 24), Note(73, BAR + 24, 24)]
    counts = tally_of([Note(72, BAR, 24)], keys=keys, bass=[Note(42, BAR, 12)])
    assert counts.with_melody.tolist() == [[0, 0, 0, 0, 0, 0, 2], [4, 5, 0, 0, 0, 0, 0], [0] * 7]
    assert counts.within_band.tolist() == [0, 0, 0, 0, 0, 2, 2]


def test_a_pitch_struck_again_while_it_rings_is_one_sounding_note():
    counts = tally_of([Note(72, BAR, 24)], keys=[Note(71, BAR, 24), Note(71, BAR + 12, 12)])
    assert (counts.with_melody[1, CLASH], counts.notes[1], counts.sounding[1]) == (4, 2, 4)


def test_density_is_of_sung_bars_and_an_empty_band_counts_nothing():
    counts = tally_of([], counter=[Note(80, 0, 24), Note(80, BAR, 24)])
    assert (counts.sung_bars, counts.notes.tolist(), counts.with_melody.sum()) == (1, [0, 0, 1], 0)
