import time

import pytest
from playwright.sync_api import Error, expect

from tests.browser.checks import assert_accessible, downloaded, hear_sound
from tests.browser.chromium import WIDE, until, visit
from tests.browser.studio import button, notes, open_song, stored
from tests.stack import Stack, free_port

MARKUP = "<img src=x onerror=alert(1)>\"'\r\nSet-Cookie: a=b"
pytestmark = pytest.mark.parametrize("width", [WIDE])


def test_work_done_while_the_server_is_away_goes_through_when_it_is_back(browser, home, width):
    environment, port = {"TOPLINE_HOME": str(home)}, free_port()
    with visit(browser, f"http://127.0.0.1:{port}", width) as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        with Stack(environment, port=port):
            original = open_song(page)
        page.get_by_role("radio", name="Edit notes").check()
        for key in ("ArrowRight", "ArrowUp"):
            page.get_by_role("application").press(key)
        button(page, "Find chords").click()
        away = page.get_by_text("can’t be reached")
        expect(away).to_be_visible()
        expect(page.get_by_text("Saving…")).to_be_visible()

        with Stack(environment, port=port):
            expect(page.get_by_text("New chords are under your notes")).to_be_visible()
            hear_sound(page)
            expect(away).to_be_hidden()
            result = stored(page)
            assert notes(result)[0] == (65, 0, 24)
            assert page.request.get(f"/v1/songs/{result['parent']}").json()["parent"] == original
        assert errors == []


def refuse_once(page, seconds):
    """Answers the next request for a song with 429. Returns each request's time and key."""
    asked = []

    def answer(route):
        asked.append((time.monotonic(), route.request.headers["idempotency-key"]))
        if len(asked) > 1:
            return route.continue_()
        problem = {"status": 429, "detail": "too many songs; try again in an hour"}
        return route.fulfill(status=429, headers={"Retry-After": str(seconds)}, json=problem)

    page.route("/v1/songs", answer)
    page.goto("/")
    button(page, "Write me a song").click()
    return asked


def test_a_429_is_explained_waited_out_and_retried_with_the_same_key(page, console):
    asked = refuse_once(page, 2)
    expect(page.get_by_text("Topline is busy")).to_be_visible()
    hear_sound(page)
    expect(page.get_by_text("Topline is busy")).to_be_hidden()
    (first, key), (second, same_key) = asked
    assert second - first >= 2
    assert key == same_key
    assert "429" in console.pop()


def test_a_429_with_a_long_wait_is_shown_and_not_retried(page, console):
    asked = refuse_once(page, 3600)
    expect(page.get_by_text("Too many songs; try again in an hour.")).to_be_visible()
    assert len(asked) == 1
    assert "429" in console.pop()


def test_a_wrong_link_says_so(page, console):
    for path, words in (("/songs/nothing", "no song"), ("/search/nothing", "no search")):
        page.goto(path)
        expect(page.get_by_text(f"There is {words} with this id")).to_be_visible()
    assert_accessible(page)
    until(page, "performance.getEntriesByType('resource').some((e) => e.name.endsWith('backing'))")
    console[:] = [message for message in console if "404" not in message]


def test_markup_in_a_song_stays_text(page, console):
    sections = [{"part": "verse", "label": "<script>alert(1)</script>", "bars": 4}]
    open_song(page, title=MARKUP, sections=sections, origin={"remarks": [MARKUP]})
    assert page.title().startswith("<img src=x onerror=alert(1)>")
    page.get_by_role("radio", name="Lead sheet").check()
    until(page, "document.querySelector('.sheet img')?.naturalWidth")
    page.get_by_text("Download", exact=True).click()
    name, _ = downloaded(page, page.get_by_role("button", name="MIDI"))
    assert name == "img-src-x-onerror-alert-1-Set-Cookie-a-b.mid"
    page.get_by_role("link", name="Compose").click()
    expect(page.get_by_role("link", name="<img src=x onerror=alert(1)>")).to_be_visible()
    assert page.locator("[onerror], body script").count() == 0
    assert page.context.cookies() == []
    assert console == []

    with pytest.raises(Error, match="TrustedHTML"):
        page.evaluate("(text) => { document.body.innerHTML = text; }", MARKUP)
    assert "TrustedHTML" in console.pop()
