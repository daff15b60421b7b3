"""A song's sections: from its markers where it has them, else from where its bars repeat."""

import re
from collections.abc import Sequence
from itertools import count, pairwise
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from topline.ingest.analysis.boundaries import (
    along_diagonals,
    best_boundaries,
    boundary_odds,
    likeness,
    material,
)
from topline.ingest.analysis.lead_sheet import LeadSheet
from topline.ingest.analysis.network import Features
from topline.ingest.score import START, Score
from topline.music.form import PART_NAME, labelled, name_parts, parse_part
from topline.music.key import Key
from topline.music.song import Part, Section

_PART = re.compile(rf"(?<![a-z])(?<!to )(?<!al )({PART_NAME}|ending|instrumental)(?![a-z])", re.I)
_OTHER_NAMES: dict[str, Part] = {"ending": "outro", "instrumental": "interlude"}
_LETTER = re.compile(r"\[?([A-Z])[\d']{0,2}\]?|\[\d+\]")
_SAME_MATERIAL = 0.6  # the likeness above which two sections share a label


class _Mark(NamedTuple):
    part: Part | None
    label: str | None


def find_sections(
    sheet: LeadSheet, keys: Sequence[Key], score: Score
) -> tuple[list[Section], float | None]:
    """The sections, and the mean probability of their boundaries unless the file gave them all."""
    marks = _marks(score, sheet.bars)
    alike = likeness(sheet, keys)
    changes = {bar for bar in range(1, sheet.bars) if keys[bar] != keys[bar - 1]}
    fixed = {*marks, *(changes if score.signatures else ())}
    upbeat = score.pickup or sheet.bar / 2 <= sheet.melody[0, START] < sheet.bar
    upbeat = upbeat and sheet.bars > 1 and 0 not in marks and (score.pickup or not _opens(sheet))
    if upbeat:
        fixed.add(1)
    bounds, sureness = sorted({0, *fixed, sheet.bars}), None
    # One marker says where a section starts; it takes two to say how long sections are.
    unmarked = 0 if score.by_topline else min(marks) if len(marks) > 1 else sheet.bars
    if unmarked > 1:
        odds = boundary_odds(sheet, keys, alike)
        seams = changes | {round(tick / sheet.bar) for tick in score.double_bars}
        found = best_boundaries(odds, [bar for bar in seams if 0 < bar < sheet.bars], fixed)
        found = [bar for bar in found if 0 < bar < unmarked and bar not in fixed]
        bounds = sorted({*bounds, *found})
        sureness = float(np.mean(1 / (1 + np.exp(-odds[found])))) if found else 0.5
    return _named(sheet, bounds, marks, alike, upbeat), sureness


def _opens(sheet: LeadSheet) -> bool:
    """Whether a chord is played from the very start, which makes the first bar a whole one."""
    return any(chord and start < 1 for start, chord in sheet.harmonies[:1])


def _marks(score: Score, bars: int) -> dict[int, _Mark]:
    marks: dict[int, _Mark] = {}
    spelled = {start for start, _ in score.harmonies} if score.source == "midi" else set()
    for start, text in score.markers:
        bar = round(start / score.bar_ticks + 0.01)  # a name may stand over the section's pickup
        part, label = marks.get(bar, (None, None))
        if len(text) < 60 and (match := _PART.search(text)):
            part = _OTHER_NAMES.get(match[1].lower()) or parse_part(match[1], "file")
            if score.by_topline:
                label = text.strip("[]")[len(match[1]) + 1 :]
        elif (match := _LETTER.fullmatch(text)) and start not in spelled:
            # In a score, a bare letter outside a rehearsal mark is a chord or a typing slip.
            if score.source != "midi" and not text.startswith("["):
                continue
            label = match[1]
        else:
            continue
        if bar < bars:
            marks[bar] = _Mark(part, label)
    if score.pickup and 0 in marks and bars > 1 and 1 not in marks:
        marks[1] = marks.pop(0)
    return marks


def _named(
    sheet: LeadSheet, bounds: list[int], marks: dict[int, _Mark], alike: Features, upbeat: bool
) -> list[Section]:
    spans = list(pairwise(bounds))
    if len(marks) > 1:  # a change of key inside a marked section does not end it
        for before, first in pairwise(bounds[:-1]):
            if before in marks:
                marks.setdefault(first, marks[before])
    sung_bars = sheet.tune.reshape(sheet.bars, -1).sum(1) > 0
    # A section's last bar may hold the next one's pickup.
    sung = [sung_bars[first : max(after - 1, first + 1)].mean() > 0.5 for first, after in spans]
    sung[0] &= not upbeat
    if not any(sung):
        sung[max(range(len(spans)), key=lambda i: sung_bars[slice(*spans[i])].sum())] = True
    parts = [marks[first].part if first in marks else None for first, _ in spans]
    by_part = {s.part: s.label for s in labelled((part, 1) for part in parts if part)}
    taken = {*by_part.values(), *(mark.label for mark in marks.values())}
    names = (letter + str(n or "") for n in count() for letter in ascii_uppercase)
    fresh = (name for name in names if name not in taken)
    sums = along_diagonals(material(alike))
    sections: list[Section] = []
    for index, (first, after) in enumerate(spans):
        part, label = marks.get(first, (None, None))
        if not part and not sung[index]:
            part = "interlude" if any(sung[:index]) else "intro"
            part = part if any(sung[index:]) else "outro"
            label = label or labelled([(part, 1)])[0].label
        if label is None:
            label = by_part[part] if part else _earlier(sums, spans, sections) or next(fresh)
        sections.append(Section(part or "verse", label, after - first))
    stated = {section.label: part for section, part in zip(sections, parts, strict=True) if part}
    return [
        replace(section, part=part or stated.get(section.label, section.part))
        for section, part in zip(name_parts(sections), parts, strict=True)
    ]


def _earlier(sums: Features, spans: list[tuple[int, int]], sections: list[Section]) -> str | None:
    """The label of the sung section so far that the next one repeats."""
    first, after = spans[len(sections)]
    best, label = _SAME_MATERIAL, None
    for (other, _), section in zip(spans, sections, strict=False):
        shared = min(section.bars, after - first)
        total = sums[first + shared, other + shared] - sums[first, other]
        mean = total / (0.7 * shared + 0.3 * max(section.bars, after - first))
        if section.sung and mean > best:
            best, label = mean, section.label
    return label
