import io

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from tests.export.songs import METERS, pop_song, random_song
from topline.export import export
from topline.music.song import BAR, Note


def picture(song):
    return Image.open(io.BytesIO(export(song, "png")))


def changed(song, **fields):
    """The rows and columns of the pixels that change with some fields."""
    before, after = np.asarray(picture(song)), np.asarray(picture(replace(song, **fields)))
    return np.nonzero((before != after).any(axis=2))


def test_time_runs_right_and_pitch_runs_up():
    frame = [Note(60, 0, 24), Note(72, 24, 24)]
    song = pop_song("verse:16", melody=frame)
    low_y, low_x = changed(song, melody=[*frame, Note(62, BAR, 24)])
    high_y, high_x = changed(song, melody=[*frame, Note(70, 2 * BAR, 48)])
    assert high_y.max() < low_y.min()
    assert high_x.min() - low_x.min() == 96
    assert np.ptp(high_x) - np.ptp(low_x) == 24


def test_a_note_held_past_a_row_goes_on_in_the_next():
    song = pop_song("verse:32", melody=[Note(66, 0, 24)])
    _, xs = changed(song, melody=[*song.melody, Note(66, 16 * BAR - 24, 48)])
    assert xs.min() < 100
    assert xs.max() > 1500


def test_chords_and_sections_are_drawn():
    song = pop_song("verse:4")
    assert len(changed(song, chords=pop_song("verse:4", "Dm E7").chords)[0])
    assert len(changed(song, sections=[replace(song.sections[0], label="Z")])[0])


def test_a_long_song_grows_down_not_across():
    short, long = picture(pop_song("verse:16")), picture(pop_song("verse:512"))
    assert long.width == short.width
    assert long.height > 20 * short.height


@pytest.mark.parametrize("meter", METERS[::3])
def test_any_metre_range_and_title_can_be_drawn(meter):
    song = replace(random_song(1, meter, 1), melody=[Note(0, 0, 1), Note(127, 1, 1)])
    assert picture(replace(song, title="月\n🎵" + "W" * 190)).text["Title"].startswith("月 🎵W")
