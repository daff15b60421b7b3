"""The studio in Chromium against a warm local server. Sound is timed at the loudspeaker."""

import tempfile
from collections.abc import Iterator
from statistics import median, quantiles
from time import perf_counter

from playwright.sync_api import Browser, Page

from benchmarks.report import Figure
from tests.browser.chromium import chromium, until, visit
from tests.stack import Stack

VISITORS = 10
ROUNDS = 20
_WAIT_FOR_SOUND = "probe.heardAt && probe.heardAt - probe.pressedAt"
_PAGE_BYTES = """() => ["navigation", "resource"]
    .flatMap((type) => performance.getEntriesByType(type))
    .filter((entry) => !entry.name.includes(".mp3"))
    .reduce((sum, entry) => sum + entry.transferSize, 0)"""
# A visitor with no reaction time, who plays a new tune as soon as it is on the page.
_PLAY_NEXT_ROUND = """() => {
    probe.heardAt = null;
    new MutationObserver((_, observer) => {
        observer.disconnect();
        queueMicrotask(() => document.querySelectorAll(".candidate input")[2].click());
    }).observe(document.querySelector("[data-round-name]"), { childList: true });
}"""
# Each frame moves by a third of a screen, so none reuses much of the last.
_SCROLL = """async () => {
    const roll = document.querySelector(".roll");
    const times = [];
    for (let left = 0; left < roll.scrollWidth; left += roll.clientWidth / 3) {
        roll.dispatchEvent(new WheelEvent("wheel"));
        roll.scrollLeft = left;
        times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, index) => time - times[index]);
}"""


def run() -> Iterator[Figure]:
    with (
        tempfile.TemporaryDirectory() as home,
        Stack({"TOPLINE_HOME": home}) as stack,
        chromium() as browser,
    ):
        yield from _composing(browser, stack.url)
        with visit(browser, stack.url) as page:
            yield from _searching(page)
            yield from _longest_song(page)


def _composing(browser: Browser, url: str) -> Iterator[Figure]:
    waits = []
    for _ in range(1 + VISITORS):  # the first warms the server
        with visit(browser, url) as page:
            page.goto("/", wait_until="networkidle")
            size = page.evaluate(_PAGE_BYTES)
            page.get_by_role("button", name="Write me a song").click()
            waits.append(until(page, _WAIT_FOR_SOUND))
    yield Figure("first page before sounds, uncompressed", size / 1000, "kB", at_most=200)
    yield from _spread("click to first sound, new visitor", waits[1:], 1000)


def _searching(page: Page) -> Iterator[Figure]:
    page.goto("/search")
    page.get_by_role("button", name="Give me four tunes").click()
    page.get_by_role("radio", name="Tune 2").click()
    waits = []
    for _ in range(1 + ROUNDS):
        until(page, "probe.level > 0.02")
        page.keyboard.press("Space")
        until(page, "probe.level < 0.01")
        page.evaluate(_PLAY_NEXT_ROUND)
        page.keyboard.press("Enter")
        waits.append(until(page, _WAIT_FOR_SOUND))
    yield from _spread("choice to the sound of a next candidate", waits[1:], 300)


def _longest_song(page: Page) -> Iterator[Figure]:
    asked = {"seed": 1, "form": "verse:8 chorus:8 " * 32}
    song = page.request.post("/v1/songs", data=asked, headers={"Prefer": "wait=60"}).json()
    started = perf_counter()
    page.goto(f"/songs/{song['id']}")
    page.get_by_role("application").wait_for()
    yield Figure("512 bars: open the link", 1000 * (perf_counter() - started), "ms")

    page.get_by_role("application").press("Space")
    until(page, "probe.level > 0.02")
    frames = page.evaluate(_SCROLL)
    name = "512 bars: scroll end to end while playing"
    yield Figure(f"{name}, mean", 1000 * len(frames) / sum(frames), "frames/s", at_least=55)
    yield Figure(f"{name}, 95th percentile frame", quantiles(frames, n=20)[-1], "ms", at_most=20)

    page.keyboard.press("Space")
    page.get_by_role("radio", name="Edit notes").check()
    waits = []
    for key in ("ArrowRight", *["ArrowUp", "ArrowDown"] * 3):
        until(page, "probe.level < 0.01 && !(probe.heardAt = null)")
        page.get_by_role("application").press(key)
        waits.append(until(page, _WAIT_FOR_SOUND))
    yield Figure("512 bars: edit a note to its sound, median", median(waits[1:]), "ms")

    started = perf_counter()
    page.get_by_role("radio", name="Lead sheet").check()
    until(page, "document.querySelector('.sheet img')?.naturalWidth")
    yield Figure("512 bars: engrave the lead sheet", 1000 * (perf_counter() - started), "ms")


def _spread(name: str, waits: list[float], goal: float) -> Iterator[Figure]:
    yield Figure(f"{name}, median of {len(waits)}", median(waits), "ms", at_most=goal)
    yield Figure(f"{name}, slowest", max(waits), "ms", at_most=goal)
