import json

import pytest
from msgspec.structs import replace

from tests.songs import song_of
from topline.errors import InputError
from topline.music.song import Note, normalised, single_line, song_from_json, song_to_json


def changed(**fields):
    return json.dumps(json.loads(song_to_json(song_of())) | fields)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_document_reads_back_however_it_was_saved(encoding):
    song = song_of(title="Été 歌")
    assert song_from_json(song_to_json(song).decode().encode(encoding)) == song


def test_events_are_put_in_order_and_the_key_respelled():
    notes = [{"pitch": 60, "start": 24.0, "duration": 6}, {"pitch": 62, "start": 0, "duration": 6}]
    song = song_from_json(changed(key="am", melody=notes, style="Rock ", format=1.0))
    assert (song.style, song.format) == ("rock", 1)
    assert (song.key, song.melody) == ("A minor", [Note(62, 0, 6), Note(60, 24, 6)])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"melody": [{"pitch": 200, "start": 0, "duration": 6}]}, r"melody\[0\].pitch"),
        ({"melody": [{"pitch": 60, "start": 380, "duration": 12}]}, "past the last section"),
        ({"chords": [{"symbol": "C", "start": n, "duration": 96} for n in (0, 48)]}, "overlap"),
        ({"chords": [{"symbol": "Q", "start": 0, "duration": 96}]}, "'Q' is not a chord"),
        ({"sections": [{"part": "verse", "label": "A", "bars": 300}] * 2}, "limit is 512"),
        ({"meter": "5"}, "not a metre"),
        ({"style": "polka"}, "style"),
        ({"format": 2}, "format"),
        ({"melodie": []}, "melodie"),
    ],
)
def test_a_wrong_document_is_refused_with_its_cause(fields, message):
    with pytest.raises(InputError, match=message):
        song_from_json(changed(**fields))


def test_each_section_is_moved_from_its_own_key():
    song = song_of("verse:1 chorus:1", "D E", [62, 0, 0, 0, 64], key="D major")
    sections = [song.sections[0], replace(song.sections[1], key="E major")]
    moved = normalised(replace(song, sections=sections, melody=song.melody[::4]))
    assert [note.pitch for note in moved.melody] == [60, 60]
    assert [span.symbol for span in moved.chords] == ["C", "C"]


def test_a_single_line_keeps_the_top_note_and_cuts_overlaps():
    notes = [Note(60, 0, 48), Note(67, 0, 48), Note(64, 24, 24)]
    assert single_line(notes) == [Note(67, 0, 24), Note(64, 24, 24)]
