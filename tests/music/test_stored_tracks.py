import json

import pytest
from msgspec.structs import replace

from tests.export.songs import pop_song, triples
from topline.errors import InputError
from topline.music.arrange import arrange
from topline.music.arrange.stored import checksums, unarranged_bars
from topline.music.song import BAR, Band, ChordSpan, Note, song_from_dict, song_to_json


def with_band(**tracks):
    """Eight bars whose keys, unless given, hold a pitch that no groove would play."""
    song = pop_song("verse:8", style="learned")
    keys = [Note(98, start, BAR) for start in range(0, song.ticks, BAR)]
    return replace(song, band=Band(written_for=checksums(song), **{"keys": keys} | tracks))


def played(song, name):
    return triples(next(track.notes for track in arrange(song) if track.name == name))


def in_bar(notes, bar):
    return [note for note in notes if note[1] // BAR == bar]


def test_stored_tracks_are_played_up_to_the_last_chord():
    song = with_band(counter=[Note(80, 6 * BAR, 2 * BAR), Note(81, 7 * BAR, 24)])
    ending = in_bar(played(replace(song, style="ballad"), "Keys"), 7)
    assert played(song, "Keys") == triples(song.band.keys[:7]) + ending
    assert played(song, "Counter") == [(80, 6 * BAR, BAR)]


def test_other_styles_ignore_them_and_without_them_a_ballad_plays():
    ballad = pop_song("verse:8", style="ballad")
    assert arrange(replace(with_band(), style="ballad")) == arrange(ballad)
    assert arrange(replace(ballad, style="learned")) == arrange(ballad)


def test_an_edit_outdates_just_the_bars_that_it_touches():
    song = with_band()
    longer = [*song.melody[:11], replace(song.melody[11], duration=30), *song.melody[12:]]
    chords = [*song.chords[:5], replace(song.chords[5], symbol="E7"), *song.chords[6:]]
    assert unarranged_bars(replace(song, title="Other", tempo=60)) == set()
    assert unarranged_bars(replace(song, melody=longer)) == {2, 3}
    assert unarranged_bars(replace(song, melody=song.melody[1:])) == {0}
    assert unarranged_bars(replace(song, chords=chords)) == {5}
    assert unarranged_bars(replace(song, sections=song.sections * 2)) == set(range(8, 16))
    assert unarranged_bars(replace(song, meter="6/4")) == set(range(8))


def test_an_outdated_bar_gets_the_groove_and_no_stored_note_rings_into_it():
    song = with_band(counter=[Note(80, BAR, 3 * BAR), Note(82, 2 * BAR, 24)])
    chords = [*song.chords[:2], ChordSpan("Eb", 2 * BAR, BAR), *song.chords[3:]]
    edited = replace(song, chords=chords)
    assert {pitch % 12 for pitch, *_ in in_bar(played(edited, "Keys"), 2)} <= {3, 7, 10}
    assert in_bar(played(edited, "Keys"), 2)
    assert in_bar(played(edited, "Keys"), 3) == [(98, 3 * BAR, BAR)]
    assert played(edited, "Counter") == [(80, BAR, BAR)]


def test_untidy_tracks_are_played_in_order_once_and_within_the_song():
    notes = [Note(80, 24, 24), Note(80, 0, 96), Note(80, 0, 96), Note(70, 99 * BAR, 24)]
    assert played(with_band(counter=notes), "Counter") == [(80, 0, 24), (80, 24, 24)]


def test_a_band_survives_the_document_and_is_absent_from_others():
    assert song_from_dict(json.loads(song_to_json(with_band()))) == with_band()
    assert b"band" not in song_to_json(pop_song())


def test_a_users_own_tracks_are_taken_as_written_for_the_song():
    document = json.loads(song_to_json(pop_song("verse:8", style="learned")))
    counter = [{"pitch": 80, "start": 0, "duration": 24}]
    song = song_from_dict(document | {"band": {"counter": counter}})
    assert played(song, "Counter") == [(80, 0, 24)]
    with pytest.raises(InputError, match="unknown field `flute`"):
        song_from_dict(document | {"band": {"flute": counter}})
