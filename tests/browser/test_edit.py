import pytest
from playwright.sync_api import expect

from tests.browser.checks import (
    assert_accessible,
    assert_reachable,
    hear_pitch,
    hear_silence,
    hear_sound,
)
from tests.browser.chromium import NARROW, WIDE, until
from tests.browser.studio import BAR, TUNE, button, drag, notes, open_song, press, spot, stored
from topline.export import export
from topline.music.song import song_from_dict


def test_a_drawn_tune_is_heard_harmonised_and_continued(page):
    page.goto("/edit")
    assert_accessible(page)
    assert_reachable(page)
    button(page, "Start drawing").click()
    expect(button(page, "Continue the song")).to_be_disabled()
    blank = stored(page)

    def at(tick, pitch):
        return spot(page, tick, pitch, pitches=(58, 78))

    press(page, at(2, 67))
    hear_pitch(page, 67)
    press(page, at(50, 66.2))  # F sharp is not in the key
    assert notes(stored(page)) == [(67, 0, 24), (67, 48, 24)]
    drag(page, at(54, 67), at(78, 72))
    hear_pitch(page, 72)
    drag(page, at(22, 67), at(46, 67))
    assert notes(stored(page)) == [(67, 0, 48), (72, 72, 24)]
    press(page, at(50, 64))
    button(page, "Lower").click()
    assert notes(stored(page)) == [(67, 0, 48), (62, 48, 24), (72, 72, 24)]
    assert_accessible(page, ("light", "dark"))
    assert_reachable(page)
    button(page, "Delete").click()
    drawn = stored(page)
    assert notes(drawn) == [(67, 0, 48), (72, 72, 24)]
    assert page.request.get(f"/v1/songs/{blank['id']}").json() == blank

    button(page, "Find chords").click()
    button(page, "Pause").click()
    harmonised = stored(page)
    assert harmonised["song"]["chords"]
    assert notes(harmonised) == notes(drawn)
    button(page, "Continue the song").click()
    expect(page.get_by_text("The song goes on")).to_be_visible()
    hear_sound(page)
    continued = notes(stored(page))
    assert continued[:2] == notes(drawn)
    assert continued[-1][1] > 8 * BAR


@pytest.mark.parametrize("width", [WIDE])
def test_the_keyboard_does_every_edit_and_a_reload_at_once_loses_none(page):
    original = open_song(page)
    page.get_by_role("radio", name="Piano roll").press("ArrowRight")
    roll = page.get_by_role("application", name="Piano roll")

    def after(*keys):
        for key in keys:
            roll.press(key)
        return notes(stored(page))

    assert after("ArrowRight", "ArrowUp", "ArrowUp", "ArrowUp") == [(69, 0, 24), (67, 48, 24)]
    expect(page.get_by_text("A4, bar 1, beat 1, length 1")).to_be_attached()
    assert after("Alt+ArrowRight", *["Shift+ArrowRight"] * 4) == [(69, 6, 48), (67, 54, 18)]
    assert after(*["Shift+ArrowLeft"] * 4) == [(69, 6, 24), (67, 48, 24)]  # the neighbour is back
    assert after("a", "Shift+ArrowDown") == [(69, 6, 24), (57, 30, 18), (67, 48, 24)]
    assert after("ArrowRight", "Delete") == [(69, 6, 24), (57, 30, 18)]
    assert after("Control+z") == [(69, 6, 24), (57, 30, 18), (67, 48, 24)]

    page.get_by_label("Stay in key").uncheck()
    roll.press("ArrowRight")
    roll.press("ArrowUp")
    page.reload()
    assert notes(stored(page))[0] == (70, 6, 24)
    assert page.request.get(f"/v1/songs/{original}").json()["song"]["melody"] == TUNE["melody"]
    page.get_by_role("link", name="Compose").click()
    expect(page.get_by_role("link", name="Tune")).to_have_count(1)


@pytest.mark.parametrize("width", [WIDE])
def test_an_edit_is_heard_in_the_loop_that_is_playing(page):
    open_song(page, tempo=300, style="plain", melody=[{"pitch": 72, "start": 0, "duration": BAR}])
    page.get_by_label("To bar").fill("1")
    page.get_by_role("radio", name="Edit notes").check()
    page.get_by_role("button", name="Loop").click()
    roll = page.get_by_role("application")
    roll.press("ArrowLeft")
    roll.press("Space")
    roll.press("ArrowUp")
    for _ in range(2):  # the first may be the note's own preview
        page.get_by_role("checkbox", name="Melody").uncheck()
        hear_silence(page)
        page.get_by_role("checkbox", name="Melody").check()
        hear_pitch(page, 74)


@pytest.mark.parametrize("width", [WIDE])
def test_title_tempo_style_and_length_make_versions_and_the_link_is_the_latest(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    original = open_song(page)
    page.get_by_role("radio", name="Edit notes").check()
    button(page, "4 bars").click()
    expect(page.get_by_text("8 bars")).to_be_visible()
    page.get_by_role("combobox", name="Style").select_option("Dance")
    page.get_by_role("spinbutton", name="Tempo").fill("60")
    page.get_by_label("Title").fill("夜の歌")
    button(page, "Copy link").click()
    expect(page.get_by_text("Link copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.url
    assert original not in page.url
    song = stored(page)["song"]
    assert (song["title"], song["tempo"], song["style"]) == ("夜の歌", 60, "dance")
    expect(page.get_by_text("0:00 / 0:32")).to_be_visible()


@pytest.mark.parametrize("width", [NARROW])
def test_a_swipe_scrolls_the_roll_and_draws_nothing(page):
    song_id = open_song(page)
    page.get_by_role("radio", name="Edit notes").check()
    drag(page, spot(page, 120, 73), spot(page, 20, 73))
    until(page, "document.querySelector('.roll').scrollLeft > 50")
    assert stored(page)["id"] == song_id


def test_an_upload_opens_and_a_bad_file_says_why_not(page):
    page.goto("/edit")
    chooser = page.locator("[type=file]")
    chooser.set_input_files({"name": "notes.mid", "mimeType": "audio/midi", "buffer": b"lyrics"})
    expect(page.get_by_role("alert")).to_contain_text("notes.mid can’t be used")
    midi = export(song_from_dict(TUNE), "mid")
    chooser.set_input_files({"name": "idea.mid", "mimeType": "audio/midi", "buffer": midi})
    button(page, "Find chords").click()
    hear_sound(page)
    result = stored(page)["song"]
    assert result["melody"] == TUNE["melody"]
    assert result["chords"]
