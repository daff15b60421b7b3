"""Song forms: reading one that a user typed, and naming the parts of a lettered one."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from msgspec.structs import replace

from topline.errors import InputError, quoted
from topline.music.pitch import plain
from topline.music.song import MAX_BARS, PARTS, Part, Section

USUAL_BARS: dict[Part, int] = {
    "intro": 4,
    "verse": 8,
    "pre-chorus": 4,
    "chorus": 8,
    "bridge": 8,
    "interlude": 4,
    "outro": 4,
}
PART_NAME = r"pre[\s_-]*chorus|intro|verse|chorus|refrain|bridge|interlude|solo|outro|coda"
_OTHER_NAMES: dict[str, Part] = {"refrain": "chorus", "solo": "interlude", "coda": "outro"}
_SECTION = re.compile(
    rf"({PART_NAME})(?:\s*[:=]\s*(\d{{1,9}})|\s*\(\s*(\d{{1,9}})(?:\s*bars?)?\s*\))?(?:\s*bars?)?"
    r"(?:\s*[x×*]\s*([1-9]\d{0,8}))?(?:[\s,;|>→-]*(?<![a-z\d])(?!\d)|$)",
    re.IGNORECASE,
)


def parse_part(text: str, field: str) -> Part:
    name = plain(text).lower()
    if not re.fullmatch(PART_NAME, name):
        raise InputError(field, f"{quoted(text)} is not a part; choose from {', '.join(PARTS)}")
    if name.startswith("pre"):
        return "pre-chorus"
    return _OTHER_NAMES.get(name) or PARTS[PARTS.index(name)]


def parse_form(text: str) -> list[Section]:
    """Read `intro:4 verse:8 chorus:8 x2`. A part without a number has its usual length."""
    typed, at = plain(text), 0
    plan: list[tuple[Part, int]] = []
    total = 0
    while at < len(typed):
        match = _SECTION.match(typed, at)
        if not match:
            raise InputError(
                "form",
                f"cannot read {quoted(typed[at:])}; write part:bars, as in verse:8 chorus:8, "
                f"with the parts {', '.join(PARTS)}",
            )
        part = parse_part(match[1], "form")
        bars, times = int(match[2] or match[3] or USUAL_BARS[part]), int(match[4] or 1)
        total += bars * times
        if not bars:
            raise InputError("form", f"a {part} of 0 bars is empty; give it at least 1")
        if total > MAX_BARS:
            raise InputError("form", f"it is longer than the limit of {MAX_BARS} bars")
        plan += [(part, bars)] * times
        at = match.end()
    sections = labelled(plan)
    if not any(section.sung for section in sections):
        raise InputError("form", "it has nothing to sing; add a verse or a chorus")
    return sections


def labelled(plan: Iterable[tuple[Part, int]]) -> list[Section]:
    """Sections in which each part has one label: capitals for sung parts, in order of entry."""
    labels: dict[Part, str] = {"intro": "i", "interlude": "x", "outro": "o"}
    letters = iter("ABCD")
    sections = []
    for part, bars in plan:
        if part not in labels:
            labels[part] = next(letters)
        sections.append(Section(part, labels[part], bars))
    return sections


def takes_a_hook(section: Section) -> bool:
    return section.part == "chorus" and section.bars >= 2


def format_form(sections: Iterable[Section]) -> str:
    return " ".join(f"{section.part}:{section.bars}" for section in sections)


def name_parts(sections: Sequence[Section]) -> list[Section]:
    """Name the sung sections from the pattern of their labels alone, never from their notes.

    The chorus is the repeated label that fills most of the song's end. The first other label is the
    verse. A label that mostly leads from other singing into the chorus is a pre-chorus, and one
    that first comes after the chorus is a bridge.
    """
    sung = [section for section in sections if section.sung]
    times = Counter(section.label for section in sung)
    total, passed = sum(section.bars for section in sung), 0
    weight: Counter[str] = Counter()
    for section in sung:
        passed += section.bars
        if times[section.label] > 1:
            weight[section.label] += round(1000 * section.bars * (passed / total) ** 3)
    chorus = max(weight, key=weight.__getitem__) if weight and len(times) > 1 else None
    moves = [(a.label, b.label) for a, b in pairwise(sections) if a.label != b.label and a.sung]
    parts: dict[str, Part] = {}
    for label in times:
        onward = [after for before, after in moves if before == label]
        if label == chorus:
            parts[label] = "chorus"
        elif "verse" not in parts.values() and (times[label] > 1 or chorus not in parts):
            parts[label] = "verse"
        elif chorus in parts:
            parts[label] = "bridge"
        else:
            verse_before = any(times[other] > 1 for other in parts)
            leads_in = 2 * onward.count(chorus or "") > len(onward)
            parts[label] = "pre-chorus" if leads_in and verse_before else "verse"
    return [replace(s, part=parts[s.label]) if s.sung else s for s in sections]
