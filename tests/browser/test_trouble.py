import sqlite3

import pytest
from playwright.sync_api import Error, expect

from tests.api.hosted import SECRET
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


def test_a_visitor_waits_out_a_short_limit_and_is_told_of_a_long_one(browser, home, width):
    limits = {"TOPLINE_VISITOR_BACKLOG": "2", "TOPLINE_VISITOR_JOBS_PER_DAY": "3"}
    environment = {"TOPLINE_HOME": str(home), "TOPLINE_ADMIN_SECRET": SECRET, **limits}
    with Stack(environment) as stack, visit(browser, stack.url, width) as page:
        keys = []
        page.on(
            "request",
            lambda r: r.url.endswith("/v1/songs") and keys.append(r.headers["idempotency-key"]),
        )
        page.goto("/")
        # Held by a worker that does not exist, these fill the visitor's backlog until cancelled.
        with sqlite3.connect(home / "topline.db") as database:
            database.execute(
                "CREATE TRIGGER hold AFTER INSERT ON jobs WHEN new.priority = 1 BEGIN "
                "UPDATE jobs SET lease = 'nobody', lease_ends = 1e12 WHERE id = new.id; END"
            )
        blocking = page.request.post("/v1/batches", data={"count": 2})
        button(page, "Write me a song").click()
        expect(page.get_by_text("Topline is busy")).to_be_visible()
        page.request.post(f"/v1/batches/{blocking.json()['id']}/cancel")
        hear_sound(page)
        expect(page.get_by_text("Topline is busy")).to_be_hidden()
        assert (len(keys) > 1, len(set(keys))) == (True, 1)
        assert len(page.request.get("/v1/songs").json()["items"]) == 3

        keys.clear()
        page.get_by_role("link", name="Compose").click()
        button(page, "Write me a song").click()
        expect(page.get_by_text("You may ask for 3 jobs a day; try again in")).to_be_visible()
        assert len(keys) == 1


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
