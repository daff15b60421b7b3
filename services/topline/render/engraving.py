"""A lead sheet as pages of SVG, with the place of each bar."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import verovio

from topline.export import export
from topline.music.song import Song

WIDTHS = {"wide": 2100, "narrow": 800}  # tenths of a millimetre
_LEFT, _TOP = 40, 20  # margins
_OPTIONS = {
    "header": "none",
    "footer": "none",
    "adjustPageHeight": True,
    "pageMarginTop": _TOP,
    "pageMarginBottom": 20,
    "pageMarginLeft": _LEFT,
    "pageMarginRight": 20,
    "spacingSystem": 8,
    "svgViewBox": True,
    "svgFormatRaw": True,
}
_UNITS = 10  # of the drawing, in one of the page's


def engrave(song: Song, width: int) -> list[dict[str, Any]]:
    # Verovio's own path to its fonts holds only in the thread that imported it.
    engraver = verovio.toolkit(False)
    engraver.setResourcePath(str(Path(verovio.__file__).with_name("data")))
    verovio.enableLog(verovio.LOG_OFF)
    engraver.setOptions(_OPTIONS | {"pageWidth": width})
    engraver.loadData(export(song, "musicxml").decode())
    return [_page(engraver.renderToSVG(n + 1)) for n in range(engraver.getPageCount())]


def _page(svg: str) -> dict[str, Any]:
    root = ElementTree.fromstring(svg)
    bars = []
    for staff in root.iterfind(".//*[@class='measure']/*[@class='staff']"):
        lines = [line.attrib["d"] for line in staff.iterfind("{*}path")]  # as M0 5 L9 5
        left, top, right, bottom = (
            float(number.lstrip("ML")) / _UNITS
            for number in (*lines[0].split()[:2], *lines[-1].split()[2:])
        )
        bars.append([left + _LEFT, top + _TOP, round(right - left, 1), round(bottom - top, 1)])
    size = [float(number) for number in root.attrib["viewBox"].split()[2:]]
    return {"svg": svg, "size": size, "bars": bars}
