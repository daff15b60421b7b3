"""The steps that tests of the studio share."""

from playwright.sync_api import expect

BAR = 96
TUNE = {
    "title": "Tune",
    "key": "C major",
    "tempo": 120,
    "sections": [{"part": "verse", "label": "A", "bars": 4}],
    "melody": [
        {"pitch": 64, "start": 0, "duration": 24},
        {"pitch": 67, "start": 48, "duration": 24},
    ],
}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_song(page, **changes):
    """Store a song, open its link, and return its id."""
    song_id = page.request.post("/v1/songs/edit", data={"song": TUNE | changes}).json()["id"]
    page.goto(f"/songs/{song_id}")
    expect(button(page, "Play")).to_be_visible()
    return song_id


def stored(page):
    """The server's copy of the song on the screen."""
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    return page.request.get(f"/v1/songs/{page.url.rpartition('/')[2]}").json()


def notes(resource):
    return [(note["pitch"], note["start"], note["duration"]) for note in resource["song"]["melody"]]


def spot(page, tick, pitch, ticks=4 * BAR, pitches=(56, 75)):
    """Where a tick and a pitch lie on the screen, in a roll of `ticks` that shows `pitches`."""
    roll = page.locator(".roll:visible")
    roll.scroll_into_view_if_needed()
    track = roll.locator("> div").bounding_box()
    row = (track["height"] - 70) / (pitches[1] - pitches[0] + 1)  # less the ruler and the chords
    x = track["x"] + track["width"] * tick / ticks
    return x, track["y"] + 30 + (pitches[1] - pitch + 0.5) * row


def press(page, point):
    (page.touchscreen.tap if _has_touch(page) else page.mouse.click)(*point)


def drag(page, start, end):
    """With a finger on a phone, and otherwise with the mouse."""
    if not _has_touch(page):
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=4)
        page.mouse.up()
        return
    screen = page.context.new_cdp_session(page)
    for step, kind in enumerate(("touchStart", *["touchMove"] * 4)):
        x, y = (a + (b - a) * step / 4 for a, b in zip(start, end, strict=True))
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def _has_touch(page):
    return page.evaluate("navigator.maxTouchPoints") > 0
