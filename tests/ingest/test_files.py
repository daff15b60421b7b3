import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.export.songs import METERS, pop_song, random_song
from tests.ingest.tunes import read
from topline.errors import InputError
from topline.export import export
from topline.music.chord import parse_chord
from topline.music.song import Note, song_from_json, song_to_json

FORMATS = ["mid", "musicxml"]


def as_heard(song):
    """Spelling, and which of its keys a song calls its own, are not part of the music."""
    chords = {t: parse_chord(c.symbol) for c in song.chords for t in range(c.start, c.end)}
    sections = [(s.part, s.label, s.bars, song.key_of(s)) for s in song.sections]
    return song.title, song.tempo, song.meter, sections, chords, song.melody


@pytest.mark.parametrize("ending", FORMATS)
@given(st.integers(0, 10**6), st.sampled_from(METERS), st.sampled_from([1, 3, 6, 8]))
def test_what_topline_writes_reads_back_as_the_same_song(ending, seed, meter, grid):
    song = random_song(seed, meter, grid)
    back = read(export(song, ending))
    assert as_heard(back) == as_heard(song)
    assert song_from_json(song_to_json(back)) == back


@pytest.mark.parametrize("ending", FORMATS)
@pytest.mark.parametrize(
    "changes",
    [
        {"title": "Für 你 <&>", "tempo": 97.5},
        {"melody": []},
        {"chords": []},
        {"melody": [Note(60, 192, 96), Note(64, 192, 48), Note(67, 216, 120)]},
    ],
    ids=["title and tempo", "no melody", "no chords", "overlapping notes"],
)
def test_unusual_songs_read_back_too(ending, changes):
    song = replace(pop_song(), **changes)
    back = read(export(song, ending))
    assert replace(back, origin={}) == song
    assert back.origin["inferred"] == {}


def test_null_leaves_a_field_of_a_document_unset():
    document = song_to_json(replace(pop_song(), title="")).replace(b'"title":""', b'"title":null')
    assert read(document) == replace(pop_song(), title="")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'```json\n{"key": "C"}\n```', "code fence"),
        ('{"title": "Café"}'.encode("cp1252"), "save it as UTF-8"),
        (b'{"key": "C",\n}', "no comma after a last item"),
        (b'{"tempo": %b}' % (b"9" * 5000), "not JSON"),
    ],
    ids=["fence", "Windows text", "comma", "digits"],
)
def test_json_that_cannot_be_read_is_refused_with_the_mend(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_reading_json_loads_no_numerical_library(tmp_path):
    (tmp_path / "song.json").write_bytes(song_to_json(pop_song()))
    program = (
        "import sys, pathlib; from topline.ingest.files import read_song; "
        "print(read_song(pathlib.Path(sys.argv[1])).bars, 'numpy' in sys.modules)"
    )
    command = [sys.executable, "-c", program, tmp_path / "song.json"]
    assert subprocess.check_output(command, text=True) == "16 False\n"
