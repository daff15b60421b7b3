import subprocess
import sys

import pytest
from msgspec.structs import replace

from tests.export.songs import pop_song
from topline.errors import InputError
from topline.export import FORMATS, export
from topline.music.song import song_from_json, song_to_json

SIGNATURES = {
    "json": b"{",
    "mid": b"MThd",
    "musicxml": b"<?xml",
    "png": b"\x89PNG",
    "mp3": b"\xff\xfb",
    "wav": b"RIFF",
}


@pytest.mark.parametrize("format", FORMATS)
def test_one_empty_bar_is_written_in_every_format(format):
    song = replace(pop_song("verse:1", melody=[], style="plain"), chords=[])
    assert export(song, format).startswith(SIGNATURES[format])


@pytest.mark.parametrize("format", FORMATS)
def test_a_song_always_gives_the_same_bytes(format):
    assert export(pop_song("chorus:2"), format) == export(pop_song("chorus:2"), format)


def test_json_is_the_song_document():
    assert song_from_json(export(pop_song(), "json")) == pop_song()


def test_an_unknown_format_names_the_choices():
    with pytest.raises(InputError, match="'ogg' is not a format; choose from json, mid"):
        export(pop_song(), "ogg")


def test_writers_load_when_used_and_never_load_the_heavy_libraries():
    program = """
import sys
from topline.export import FORMATS, export
from topline.music.arrange import STYLES
from topline.music.song import song_from_json
print(sorted({"numpy", "PIL", "symusic"} & set(sys.modules)))
for format in FORMATS:
    export(song_from_json(sys.argv[1]), format)
print(sorted({"torch", "matplotlib", "pretty_midi", "scipy"} & set(sys.modules)))
"""
    command = [sys.executable, "-c", program, song_to_json(pop_song("verse:1"))]
    assert subprocess.check_output(command, text=True).split() == ["[]", "[]"]
