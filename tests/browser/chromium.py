"""Chromium with a listener on its loudspeaker, for tests and benchmarks."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

HERE = Path(__file__).parent
WIDE, NARROW = 1280, 390


def chromium_program() -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    flags = ["--autoplay-policy=document-user-activation-required"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_program(), args=flags)


@contextmanager
def visit(browser: Browser, url: str, width: int = WIDE) -> Iterator[Page]:
    """A first-time visitor's tab. The narrow one is a phone, with touch."""
    phone = width == NARROW
    with browser.new_context(
        base_url=url, viewport={"width": width, "height": 844}, has_touch=phone, is_mobile=phone
    ) as context:
        context.set_default_timeout(90_000)  # the first song waits for the workers to load
        context.add_init_script(path=HERE / "probe.js")
        yield context.new_page()


def until(page: Page, condition: str) -> Any:
    """Wait for a JavaScript expression to be true. The pages' policy rules out `eval`."""
    return page.evaluate(
        f"""async () => {{
            for (const end = Date.now() + 60000; Date.now() < end; ) {{
                const value = {condition};
                if (value) return value;
                await new Promise((resume) => setTimeout(resume, 10));
            }}
            throw new Error("it never came true");
        }}"""
    )
