"""The written bars of a MusicXML score, all parts together. Times count from a bar's start."""

import re
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from lxml.etree import _Element as Element

from topline.ingest.readers.harmony import chord_of, semitones
from topline.ingest.readers.repeats import SIGNS, Route, signs_in
from topline.ingest.score import Harmony, Marker, Signature
from topline.music.song import BAR, BEAT, MAX_BARS

_BEAT_UNITS = {"whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
_NO_CHORD = re.compile(r"\(?(n\.?\s*c\.?|no chord)\)?", re.IGNORECASE)


class Voice(NamedTuple):
    part: str
    staff: int
    rank: int  # among the staff's voices in a bar: programs number voices as they please


class WrittenNote(NamedTuple):
    voice: Voice
    start: float
    end: float
    pitch: int  # as it sounds
    tied_on: bool
    sung: bool


@dataclass
class Measure:
    length: float = 0  # of what is written in it
    meter: tuple[int, int] | None = None
    implicit: bool = False
    double_bar: bool = False  # at its end
    tempo: float | None = None
    route: Route = field(default_factory=Route)
    notes: list[WrittenNote] = field(default_factory=list)
    harmonies: list[Harmony] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)
    signature: Signature | None = None


class PartReader:
    """Reads one part into the bars, keeping the settings that carry over from bar to bar."""

    def __init__(self, part: str, left_out: Counter[str]) -> None:
        self.part = part
        self.left_out = left_out
        self.tick = float(BEAT)  # song ticks in one of the file's divisions
        self.transposition = 0
        self.meter: tuple[int, int] | None = None
        self.sharps: int | None = None
        self.minor: bool | None = None
        self.passes: frozenset[int] = frozenset()

    def read(self, written: Element, bar: Measure) -> None:
        bar.implicit |= written.get("implicit") == "yes"
        bar.route.passes |= self.passes
        voices: dict[int, dict[str, int]] = {}
        has_chords = bool(bar.harmonies)  # parts repeat one another's symbols
        now = start = 0.0
        for element in written:
            tag = element.tag
            if tag == "note":
                fields = {str(child.tag): child for child in element}
                if "grace" in fields:
                    self.left_out["grace note"] += 1
                    continue
                length = self._length(fields["duration"].text)
                if "chord" not in fields:
                    start, now = now, now + length
                    bar.length = max(bar.length, round(now, 6))
                self._note(element, fields, start, length, voices, bar)
            elif tag in ("backup", "forward"):
                length = self._length(element.findtext("duration"))
                now = max(now + (length if tag == "forward" else -length), 0)
                if tag == "forward" and self.meter:  # an unseen rest never overfills a bar
                    bar.length = max(bar.length, min(now, BAR * self.meter[0] / self.meter[1]))
            elif tag == "harmony" and not has_chords:
                at = now + self._length(element.findtext("offset") or "0")
                if element.find("root") is None and element.findtext("kind") != "none":
                    self.left_out["chord numeral"] += 1
                bar.harmonies.append(Harmony(at, chord_of(element, self.transposition)))
            elif tag == "attributes":
                self._attributes(element)
            elif tag == "barline":
                self._barline(element, bar)
            elif tag in ("direction", "sound"):
                _direction(element, now, bar)
        bar.meter = bar.meter or self.meter
        if bar.signature is None and self.sharps is not None:
            fifths = (7 * self.transposition + 6) % 12 - 6
            bar.signature = Signature(0, self.sharps + fifths, self.minor)

    def _length(self, divisions: str | None) -> float:
        ticks = float(divisions or "") * self.tick
        if not abs(ticks) < MAX_BARS * BAR:  # nor is it NaN
            raise ValueError(divisions)
        return ticks

    def _note(
        self,
        note: Element,
        fields: dict[str, Element],
        start: float,
        length: float,
        voices: dict[int, dict[str, int]],
        bar: Measure,
    ) -> None:
        if "rest" in fields:
            return
        if "pitch" not in fields or "cue" in fields:
            self.left_out["cue note" if "cue" in fields else "drum note"] += 1
            return
        staff = int(fields["staff"].text or 1) if "staff" in fields else 1
        name = fields["voice"].text or "" if "voice" in fields else ""
        ranks = voices.setdefault(staff, {})
        octave = int(fields["pitch"].findtext("octave", ""))
        pitch = 12 * (octave + 1) + round(semitones(fields["pitch"])) + self.transposition
        if not 0 <= pitch <= 127 or not length > 0:
            self.left_out["unplayable note"] += 1
            return
        tied = ("tie" in fields or "notations" in fields) and any(
            tie.get("type") in ("start", "continue") for tie in note.iter("tie", "tied")
        )
        voice = Voice(self.part, staff, ranks.setdefault(name, len(ranks)))
        bar.notes.append(WrittenNote(voice, start, start + length, pitch, tied, "lyric" in fields))

    def _attributes(self, attributes: Element) -> None:
        if divisions := attributes.findtext("divisions"):
            self.tick = BEAT / float(divisions)
        if fifths := attributes.findtext("key/fifths"):
            self.sharps = int(fifths)
            # Notation programs write "major" unless they are told otherwise.
            self.minor = attributes.findtext("key/mode", "").strip() in ("minor", "aeolian") or None
        if (shift := attributes.find("transpose")) is not None:
            octaves = int(shift.findtext("octave-change") or 0)
            self.transposition = round(float(shift.findtext("chromatic") or 0)) + 12 * octaves
        if counts := attributes.findall("time/beats"):  # perhaps several, as in 3+2/8 + 3/4
            units = [int(unit.text or "") for unit in attributes.findall("time/beat-type")]
            whole_notes = sum(
                Fraction(sum(map(int, (count.text or "").split("+"))), unit)
                for count, unit in zip(counts, units, strict=True)
            )
            if not (0 < whole_notes < MAX_BARS and max(units) <= 1024):
                raise ValueError(whole_notes)
            self.meter = int(whole_notes * max(units)), max(units)

    def _barline(self, barline: Element, bar: Measure) -> None:
        style = barline.findtext("bar-style", "").strip()
        if barline.get("location", "right") == "right" and style.startswith("light-"):
            bar.double_bar = True
        bar.route.signs |= {str(sign.tag) for sign in barline.iter("segno", "coda")}
        if (ending := barline.find("ending")) is not None:
            numbers = frozenset(map(int, re.findall(r"\d+", ending.get("number", ""))))
            self.passes = numbers if ending.get("type") == "start" else frozenset()
            bar.route.passes = bar.route.passes or numbers
        if (repeat := barline.find("repeat")) is not None:
            if repeat.get("direction") == "forward":
                bar.route.opens = True
            else:
                bar.route.times = int(repeat.get("times") or 2)
                self.passes = frozenset()


def _direction(direction: Element, now: float, bar: Measure) -> None:
    for element in direction.iter("words", "rehearsal", "segno", "coda", "metronome", "sound"):
        text = (element.text or "").strip()
        if element.tag == "sound":
            bar.route.signs |= {sign for sign in SIGNS if element.get(sign, "no") != "no"}
            bar.tempo = float(element.get("tempo") or 0) or bar.tempo
        elif element.tag == "metronome":
            if rate := re.search(r"\d+(\.\d+)?", element.findtext("per-minute", "")):
                unit = _BEAT_UNITS.get(element.findtext("beat-unit", "").strip(), 1)
                dotted = element.find("beat-unit-dot") is not None
                bar.tempo = float(rate[0]) * unit * (1.5 if dotted else 1)
        elif element.tag in SIGNS:
            bar.route.signs.add(element.tag)
        elif _NO_CHORD.fullmatch(text):
            bar.harmonies.append(Harmony(now, None))
        elif signs := signs_in(text):
            bar.route.signs |= signs
        elif text:
            bar.markers.append(Marker(now, f"[{text}]" if element.tag == "rehearsal" else text))
