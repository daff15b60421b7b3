import io
import re
from xml.etree import ElementTree

import mido
import pytest
import soundfile
from PIL import Image, ImageColor
from playwright.sync_api import expect

from tests.browser.checks import (
    assert_accessible,
    assert_reachable,
    downloaded,
    hear_pitch,
    hear_silence,
    hear_sound,
)
from tests.browser.chromium import WIDE, until
from tests.browser.studio import BAR, button, drag, notes, open_song, press, spot, stored

SCHEMES = ("light", "dark")


def test_one_button_gives_a_song_that_sounds_and_keeps_its_link(page):
    page.goto("/")
    expect(page.get_by_text("will wait for you here")).to_be_visible()
    assert_accessible(page, SCHEMES)
    assert_reachable(page)
    assert page.evaluate("probe.contexts") == 0

    button(page, "Write me a song").press("Enter")
    hear_sound(page)
    page.keyboard.press("Space")
    hear_silence(page)
    song, link = stored(page)["song"], page.url
    assert song["melody"]
    assert_accessible(page, SCHEMES)
    assert_reachable(page)

    page.reload()
    expect(page.get_by_label("Title")).to_have_value(song["title"])
    assert page.evaluate("probe.contexts") == 0
    page.go_back()
    page.get_by_role("link", name=song["title"]).click()
    expect(page).to_have_url(link)
    hear_sound(page)


def test_a_song_follows_the_choices_and_is_rewritten_undone_and_downloaded(page, console):
    page.goto("/")
    for word in ("Wistful", "Fast", "Low", "Rock"):
        page.get_by_role("radio", name=word, exact=True).check()
    page.get_by_text("More: key, form").click()
    page.get_by_role("textbox", name="Form").fill("verse:4 chorus:4")
    page.get_by_role("textbox", name="Seed").fill("7")
    chords = page.get_by_role("textbox", name="Chords")
    chords.fill("Am H7")
    chords.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("'H7' is not a chord")
    expect(chords).to_be_focused()
    assert "422" in console.pop()
    chords.fill("Am F C G")
    chords.press("Enter")
    button(page, "Pause").click()
    first = stored(page)
    song = first["song"]
    assert (song["key"], song["tempo"], song["style"]) == ("A minor", 124, "rock")
    assert [chord["symbol"] for chord in song["chords"][:4]] == ["Am", "F", "C", "G"]
    assert max(pitch for pitch, _, _ in notes(first)) <= 65

    ruler = spot(page, 10, 75, 8 * BAR)[1] - 20
    drag(page, *((spot(page, tick, 75, 8 * BAR)[0], ruler) for tick in (1.2 * BAR, 2.5 * BAR)))
    button(page, "Rewrite bars 2–3").click()
    expect(page.get_by_text("Rewrote bars 2–3")).to_be_visible()
    hear_sound(page)
    page.keyboard.press("Space")  # pauses, though the click left the focus on Rewrite
    expect(button(page, "Play")).to_be_visible()
    second = stored(page)
    assert second["parent"] == first["id"]
    changed = set(notes(first)) ^ set(notes(second))
    assert changed
    assert second["song"]["origin"]["request"]["range"] == song["origin"]["request"]["range"]
    assert all(start + length > BAR and start < 3 * BAR for _, start, length in changed)

    page.reload()
    button(page, "Undo").click()
    expect(page).to_have_url(re.compile(first["id"]))
    button(page, "Redo").click()
    expect(page).to_have_url(re.compile(second["id"]))

    page.get_by_text("Download", exact=True).click()
    name, midi = downloaded(page, page.get_by_role("button", name="MIDI"))
    assert re.fullmatch(r"Wistful-rock-no-\d\.mid", name)
    melody = next(t for t in mido.MidiFile(file=io.BytesIO(midi)).tracks if t.name == "Melody")
    struck = [event.note for event in melody if event.type == "note_on" and event.velocity]
    assert struck == [pitch for pitch, _, _ in notes(second)]
    _, sheet = downloaded(page, page.get_by_role("button", name="MusicXML"))
    assert len(ElementTree.fromstring(sheet).findall(".//measure")) == 8
    _, mp3 = downloaded(page, page.get_by_role("button", name="MP3"))
    sound, rate = soundfile.read(io.BytesIO(mp3))
    assert len(sound) / rate > 32 * 60 / 124
    assert sound.max() > 0.1


def test_the_lead_sheet_marks_the_bar_and_seeks(page):
    open_song(page)
    page.get_by_role("radio", name="Lead sheet").check()
    until(page, "document.querySelector('.sheet img')?.naturalWidth")
    assert_accessible(page)
    mark = page.locator(".sheet mark")
    first = mark.bounding_box()
    press(page, (first["x"] + first["width"] + 20, first["y"] + first["height"] / 2))
    expect(page.get_by_text("0:02 / 0:08")).to_be_visible()
    assert mark.bounding_box()["x"] == pytest.approx(first["x"] + first["width"], abs=2)


@pytest.mark.parametrize("width", [WIDE])
def test_seek_loop_and_mute_are_heard(page):
    melody = [
        {"pitch": p, "start": bar * BAR, "duration": BAR} for bar, p in enumerate((72, 74, 76, 77))
    ]
    open_song(page, tempo=300, style="plain", melody=melody)
    roll = page.get_by_role("application", name="Piano roll")
    for key in ("ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight"):
        roll.press(key)
    expect(button(page, "Rewrite bars 2–3")).to_be_visible()
    page.get_by_role("button", name="Loop").click()
    roll.press("Space")
    for pitch in (74, 76, 74, 76):
        hear_pitch(page, pitch)
    playhead = page.locator(".playhead").bounding_box()["x"]
    assert spot(page, BAR - 2, 60)[0] <= playhead <= spot(page, 3 * BAR, 60)[0]

    page.get_by_role("checkbox", name="Melody").uncheck()
    hear_silence(page)
    page.get_by_role("checkbox", name="Melody").check()
    hear_sound(page)
    page.get_by_role("button", name="Loop").click()
    hear_pitch(page, 77)
    expect(button(page, "Play")).to_be_visible()
    expect(page.get_by_text("0:00 / 0:03")).to_be_visible()
    page.get_by_role("slider", name="Place in the song").press("End")
    expect(page.get_by_text("0:03 / 0:03")).to_be_visible()


@pytest.mark.parametrize("width", [WIDE])
def test_the_end_of_the_longest_song_is_painted_and_plays(page):
    sections = [{"part": "chorus", "label": "A", "bars": 8}] * 64
    open_song(page, sections=sections, melody=[{"pitch": 70, "start": 511 * BAR, "duration": BAR}])
    page.get_by_role("checkbox", name="Drums").uncheck()
    page.get_by_role("application").press("End")
    page.keyboard.press("Space")
    hear_pitch(page, 70)
    page.keyboard.press("Space")
    x, y = spot(page, 511.9 * BAR, 70, 512 * BAR, (61, 79))
    pixel = Image.open(io.BytesIO(page.screenshot())).convert("RGB").getpixel((x, y))
    assert pixel == ImageColor.getrgb("#d9452b")  # a chorus's colour
