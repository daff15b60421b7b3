"""Timing requests to a running server, and pages in Chromium."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import httpx
import psutil
from playwright.sync_api import Browser, Page

from benchmarks.waits.meter import Timing, metered
from tests.stack import wait_until

_UNFINISHED = ("queued", "running")
# The moment at which a page last changed, or last kept the browser busy.
_NOTE_CHANGES = """
    window.changedAt = 0;
    const note = () => { window.changedAt = performance.now(); };
    new MutationObserver(note).observe(document, { childList: true, subtree: true });
    new PerformanceObserver(note).observe({ type: "longtask" });
    addEventListener("load", note);
"""


@dataclass
class Visitor:
    http: httpx.Client
    server: psutil.Process
    scale: int
    timings: list[Timing]
    browser: Callable[[], Browser]
    warm: bool = False
    floor: float = 0  # seconds for an answer that takes no work
    seconds_a_note: float = 0  # the baseline sampler's

    def __call__(
        self,
        route: str,
        *parts: str,
        note: str = "",
        until: Callable[[], object] = lambda: True,
        **request: Any,
    ) -> Any:
        """Time a request until its work is done. `parts` fill the gaps in the route's path."""
        timing = Timing(f"{route} {note}".strip(), self.scale, self.warm)
        with metered(timing, self.server):
            answer = self.untimed(*_filled(route, parts).split(" ", 1), **request)
            wait_until(until, seconds=600, pause=0.1)
        timing.baseline = "GET /healthz", self.floor
        if route.startswith("POST") and isinstance(answer, dict) and (notes := _sung(answer)):
            timing.baseline = "baseline sampler", notes * self.seconds_a_note
        self.timings.append(timing)
        return answer

    def untimed(self, method: str, path: str, **request: Any) -> Any:
        reply = self.http.request(method, path, **request)
        assert reply.is_success, (method, path, reply.text)
        if reply.status_code == 204 or reply.headers.get("content-type") != "application/json":
            return reply.content
        answer = reply.json()
        waits = "Prefer" not in request.get("headers", {}) and reply.status_code == 202
        while waits and isinstance(answer, dict) and answer.get("status") in _UNFINISHED:
            time.sleep(0.1)  # it took longer than a request may wait
            answer = self.http.get(reply.headers["Location"]).json()
        assert not (isinstance(answer, dict) and answer.get("status") == "failed"), answer
        return answer

    def open(self, route: str, *parts: str, query: str = "") -> None:
        """Time a page until it stops changing: first with an empty cache, and then again."""
        with self.browser().new_context(base_url=str(self.http.base_url)) as context:
            context.add_init_script(_NOTE_CHANGES)
            tab = context.new_page()
            floor = _settles(tab, "/healthz")
            for warm in (False, True):
                timing = Timing(f"{route} (page)", self.scale, warm)
                with metered(timing, self.server):
                    seconds = _settles(tab, _filled(route, parts).removeprefix("GET ") + query)
                timing.seconds, timing.baseline = seconds, ("an empty page", floor)
                self.timings.append(timing)


def _settles(tab: Page, path: str) -> float:
    reply = tab.goto(path, wait_until="networkidle")
    assert reply
    assert reply.ok, path
    return float(tab.evaluate("changedAt")) / 1000


def _filled(route: str, parts: tuple[str, ...]) -> str:
    for part in parts:
        route = route[: route.index("{")] + part + route[route.index("}") + 1 :]
    return route


def _sung(answer: dict[str, Any]) -> int:
    """The notes in the answer's song, if a model wrote them all and nothing else."""
    request = (answer.get("song") or {}).get("origin", {}).get("request", {})
    whole = request.get("task") in ("compose", "rewrite") and not request.keys() & {"bars", "style"}
    return len(answer["song"]["melody"]) if whole else 0
