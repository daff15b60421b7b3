from itertools import islice

from topline.ingest.datasets.pop909_tracks import arranged_songs, split_piano
from topline.music.chord import parse_chord
from topline.music.song import BAR, Note


def test_the_bass_is_the_root_under_a_broken_chord_and_not_what_rings_above_it():
    first = [Note(36, 0, 102), Note(43, 12, 90), Note(52, 24, 78)]
    second = [Note(41, 96, 48), Note(48, 96, 48), Note(60, 168, 24)]
    bass, keys = split_piano(first + second)
    assert bass == [Note(36, 0, 96), Note(41, 96, 48)]
    assert keys == first[1:] + second[1:]


def test_the_arrangements_lie_under_their_lead_sheets(data):
    songs = list(islice(arranged_songs(data, "validation"), 5))
    assert [song.title[-1] for song in songs] == ["1"] * 5
    for song in songs:
        bass = {note.start: note.pitch % 12 for note in song.band.bass}
        found = sum(bass.get(span.start) == parse_chord(span.symbol).bass for span in song.chords)
        assert found > len(song.chords) / 2
        assert max(note.duration for note in song.band.keys) < 5 * BAR
