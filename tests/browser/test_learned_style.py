import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_accessible, hear_silence, hear_sound
from tests.browser.chromium import WIDE
from tests.browser.studio import BAR, TUNE, button, open_song, stored
from topline.music.arrange.stored import unarranged_bars
from topline.music.song import song_from_dict

CHORDS = [
    {"symbol": symbol, "start": bar * BAR, "duration": BAR}
    for bar, symbol in enumerate(["C", "G", "Am", "F"] * 2)
]
FORM = [{"part": "intro", "label": "i", "bars": 4}, *TUNE["sections"]]
MELODY = [note | {"start": note["start"] + 4 * BAR} for note in TUNE["melody"]]


def saved_song(page):
    song = song_from_dict(stored(page)["song"])
    assert not unarranged_bars(song)
    return song


def before(song, bar):
    return [(n.pitch, n.start) for notes in song.band.tracks for n in notes if n.start < bar * BAR]


@pytest.mark.parametrize("width", [WIDE])
def test_a_song_takes_the_learned_style_and_its_band_follows_edits_and_rewrites(page):
    open_song(page, sections=FORM, chords=CHORDS, melody=MELODY)
    counter = page.get_by_label("Counter-melody")
    expect(counter).to_be_hidden()
    page.get_by_role("combobox", name="Style").select_option("learned")
    expect(counter).to_be_visible()
    arranged = saved_song(page)
    assert_accessible(page)
    for track in ("Melody", "Keys", "Bass"):
        page.get_by_role("checkbox", name=track, exact=True).uncheck()
    button(page, "Back to the start").click()
    button(page, "Play").click()
    hear_sound(page)
    counter.uncheck()
    hear_silence(page)
    button(page, "Pause").click()

    page.get_by_role("radio", name="Edit notes").check()
    roll = page.get_by_role("application", name="Piano roll")
    for key in ("ArrowRight", "ArrowUp"):
        roll.press(key)
    assert saved_song(page).melody[0].pitch == 65
    roll.press("ArrowUp")  # the note is still chosen, though its band has come since
    edited = saved_song(page)
    assert edited.melody[0].pitch == 67
    assert before(edited, 4) == before(arranged, 4)

    page.locator("[data-rewrite] button").click()
    expect(page.get_by_text("Rewrote")).to_be_visible()
    assert saved_song(page).melody != edited.melody
    button(page, "Undo").click()
    assert saved_song(page) == edited


@pytest.mark.parametrize("width", [WIDE])
def test_a_waltz_is_not_offered_the_learned_style(page):
    open_song(page, meter="3/4")
    expect(page.get_by_role("option", name="Learned")).to_be_disabled()
