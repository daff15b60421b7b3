"""What every page must pass, and what a visitor can hear."""

from pathlib import Path

from tests.browser.chromium import HERE, until

AXE = HERE / "node_modules" / "axe-core" / "axe.min.js"
_UNREACHED = """() => {
    const controls = "a[href], button, input, select, textarea, summary, [role=application]";
    const group = (e) => (e.type === "radio" ? e.closest("fieldset, [role=radiogroup]") ?? e : e);
    const reached = new Set([...probe.focused].map(group));
    return [...document.querySelectorAll(controls)]
        .filter((e) => e.checkVisibility() && !e.disabled && !reached.has(group(e)))
        .map((e) => e.outerHTML);
}"""


def assert_accessible(page, schemes=("light",)):
    """axe finds nothing serious, and the page does not scroll sideways."""
    if page.evaluate("() => !window.axe"):
        page.evaluate(AXE.read_text())
    for scheme in schemes:
        page.emulate_media(color_scheme=scheme)
        found = page.evaluate("axe.run({resultTypes: ['violations']}).then((r) => r.violations)")
        serious = [
            (rule["id"], [node["html"] for node in rule["nodes"]])
            for rule in found
            if rule["impact"] in ("serious", "critical")
        ]
        assert serious == [], serious
    wide = page.evaluate("document.documentElement.scrollWidth")
    assert wide <= page.viewport_size["width"], f"the page is {wide} pixels wide"


def assert_reachable(page):
    """Tab comes to every control that can be seen."""
    page.evaluate(
        """() => {
            probe.focused = new Set();
            addEventListener("focusin", (event) => probe.focused.add(event.target));
            document.activeElement.blur();
            document.querySelector("a[href]").focus();
        }"""
    )
    for _ in page.evaluate(_UNREACHED):
        page.keyboard.press("Tab")
    unreached = page.evaluate(_UNREACHED)
    assert unreached == [], unreached


def hear_sound(page):
    until(page, "probe.level > 0.02 || probe.sincePress.began")


def hear_silence(page):
    until(page, "probe.level < 0.001")


def hear_pitch(page, pitch):
    """In any octave, since an overtone may be the strongest."""
    until(page, f"probe.sincePress.pitchClasses.has({pitch % 12})")
    page.evaluate("probe.sincePress.pitchClasses.clear()")


def downloaded(page, control):
    """The name and content of the file that a control saves."""
    with page.expect_download() as download:
        control.click()
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()
