import re

import pytest
from playwright.sync_api import expect

from tests.browser.checks import (
    assert_accessible,
    assert_reachable,
    downloaded,
    hear_silence,
    hear_sound,
)
from tests.browser.chromium import WIDE
from tests.browser.studio import BAR, button, notes, stored


def rounds(page, search=None):
    search = search or page.url.rpartition("/")[2]
    return page.request.get(f"/v1/searches/{search}/history").json()["rounds"]


def tune(page, number):
    return page.get_by_role("radio", name=f"Tune {number}")


def expect_round(page, text):
    expect(page.locator("[data-round-name]")).to_have_text(f"Round {text}")


def test_picks_edits_and_the_slider_lead_to_a_chorus(page):
    page.goto("/search")
    assert_accessible(page)
    button(page, "Give me four tunes").click()
    expect_round(page, 1)
    page.keyboard.press("Enter")
    expect(page.get_by_text("First press the tune")).to_be_visible()
    page.keyboard.press("3")
    hear_sound(page)
    page.keyboard.press("Space")
    hear_silence(page)
    page.keyboard.press("Enter")
    expect_round(page, 2)
    first, second = rounds(page)
    assert (first["chosen"], first["exploration"]) == (first["candidates"][2]["id"], 4)

    tune(page, 2).click()
    slider, preview = page.get_by_role("slider"), page.locator("[data-preview]")
    for key, stop in (("End", "5"), ("Home", "0"), ("ArrowRight", "1")):
        slider.press(key)
        shown = int(re.search(r"(\d+)%", preview.inner_text())[1])
        assert shown == pytest.approx(100 * second["variety"][stop], abs=0.51)
    button(page, "Edit it").click()
    expect(button(page, "Play all four")).to_be_visible()  # an arrow picks the note at the playhead
    for key in ("ArrowLeft", "Shift+ArrowUp"):
        page.get_by_role("application").press(key)
    opening, *rest = second["candidates"][1]["melody"]
    edited = [opening | {"pitch": opening["pitch"] + 12}, *rest]

    page.reload()
    expect(tune(page, 2)).to_be_checked()
    expect(page.get_by_text("Edited")).to_be_visible()
    expect(slider).to_have_value("1")
    expect(button(page, "Go back to round 1")).to_be_visible()
    assert_accessible(page, ("light", "dark"))
    assert_reachable(page)
    button(page, "Next four").click()
    expect_round(page, 3)
    _, second, third = rounds(page)
    assert (second["edit"], second["exploration"]) == (edited, 1)
    assert third["candidates"][0]["melody"] == edited
    _, table = downloaded(page, page.get_by_role("link", name="Download as CSV"))
    assert len(table.splitlines()) == 1 + 3 * 4

    tune(page, 1).click()
    button(page, "Make this the chorus").click()
    expect(button(page, "Pause")).to_be_visible()
    hear_sound(page)
    song = stored(page)
    parts = [s["part"] for s in song["song"]["sections"] for _ in range(s["bars"])]
    start = parts.index("chorus") * BAR
    hook = [note for note in notes(song) if start <= note[1] < start + 2 * BAR]
    assert hook == [(note["pitch"], start + note["start"], note["duration"]) for note in edited]
    page.go_back()
    expect_round(page, 3)


@pytest.mark.parametrize("width", [WIDE])
def test_history_plays_and_goes_back_and_a_stale_tab_catches_up(page, console):
    first = page.request.post("/v1/searches", data={"seed": 1}).json()
    page.goto(f"/search/{first['id']}")
    tune(page, 1).wait_for()
    choice = {"round": 1, "candidate": first["candidates"][0]["id"]}
    page.request.post(f"/v1/searches/{first['id']}/choices", data=choice)
    tune(page, 4).click()
    button(page, "Next four").click()
    expect(page.get_by_text("moved on in another tab")).to_be_visible()
    expect_round(page, 2)
    assert "409" in console.pop()

    hear_silence(page)
    button(page, "Play the pick of round 1").click()
    hear_sound(page)
    button(page, "Go back to round 1").click()
    expect_round(page, "3 (round 1 again)")
    button(page, "Play all four").click()
    expect(page.locator(".candidate.sounding")).to_contain_text("Tune 2")


@pytest.mark.parametrize("width", [WIDE])
def test_mounted_without_a_slider_it_sends_auto_and_reports_each_round(page):
    search = page.request.post("/v1/searches", data={"seed": 2}).json()["id"]
    page.goto("/edit")
    page.evaluate(
        """async (id) => {
            const { mountSearch } = await import("/static/search/view.js");
            const onRound = ({ round }) => (probe.rounds = [...(probe.rounds ?? []), round]);
            await mountSearch(document.querySelector("#edit"), { id, slider: false, onRound });
        }""",
        search,
    )
    expect(page.get_by_role("slider")).to_be_hidden()
    expect(button(page, "Make this the chorus")).to_be_hidden()
    page.keyboard.press("2")
    page.keyboard.press("Enter")
    expect_round(page, 2)
    assert page.evaluate("probe.rounds") == [1, 2]
    assert rounds(page, search)[0]["exploration"] == "auto"
