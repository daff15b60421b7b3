"""A song's chords, form and given notes, laid out as arrays for the compiled code."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from topline.melody.sixteenths import BAR_SLOTS, slot_of, slots_in
from topline.music.chord import QUALITIES, parse_chord
from topline.music.key import parse_key
from topline.music.song import PARTS, SIXTEENTH, Song

Records = Any  # an array of one of the dtypes below, or one record of it
LOOKAHEAD = 3 * BAR_SLOTS  # slots of padding, so that looking past the end needs no test
NO_ROOT = 12
NO_PART = len(PARTS)


def record(*names: str, kind: type = np.int16) -> list[tuple[str, type]]:
    return [(name, kind) for name in names]


SLOT = np.dtype(
    record("root", "colour", "bass", "tones")  # the chord; `tones` has a bit for each pitch class
    + record("chord_left")  # slots until the chord changes
    + record("part", "next_part", "label", "sung")
    + record("section_start", "section_end", "sung_end")
    + record("heard", "to_come")  # sections with this label before and after this one
    + record("last_lag", "first_lag")  # slots back to this place under the same label, or 0
    + record("next_lag")  # slots back to the same distance before the next section's label
    + record("shift")  # sounding pitch less model pitch
    + record("given_pitch", "given_length")  # a note that must be sung here, if it has a length
    + record("free")  # whether the model may write here
    + record("hidden")  # whether echoes of this slot are kept from free slots
    + record("note")  # filled in while singing: the latest note to start at or before this slot
)
SETTING = np.dtype(record("slots", "minor", "tempo", "dialect"))


class Sheet(NamedTuple):
    slots: Records  # SLOT, one for each sixteenth and LOOKAHEAD more
    setting: Records  # SETTING, a single record


def sheet_of(song: Song, given: Sequence[tuple[int, int, int]] = (), dialect: int = 0) -> Sheet:
    """Lay out a song with nothing free. Its melody is not read: only `given` is."""
    length = slots_in(song)
    slots = _form_slots(song, length)
    _write_chords(song, slots, length)
    if given:
        starts, pitches, lengths = np.array(given).T
        slots["given_pitch"][starts] = pitches - slots["shift"][starts]
        slots["given_length"][starts] = lengths
    minor = parse_key(song.key).minor
    return Sheet(slots, np.array((length, minor, song.tempo, dialect), SETTING))


def _form_slots(song: Song, length: int) -> Records:
    spans = [
        (section, start // SIXTEENTH, end // SIXTEENTH) for section, start, end in song.spans()
    ]
    to_come = Counter(section.label for section in song.sections)
    labels = {label: number for number, label in enumerate(to_come)}
    sung_end = max((end for section, _, end in spans if section.sung), default=0)
    starts: defaultdict[str, list[int]] = defaultdict(list)
    rows = []
    for place, (section, start, end) in enumerate(spans):
        following = spans[place + 1][0] if place + 1 < len(spans) else None
        earlier = starts[section.label]
        last_lag, first_lag = (start - earlier[-1], start - earlier[0]) if earlier else (0, 0)
        earlier.append(start)
        to_come[section.label] -= 1
        before_next = starts[following.label] if following else []
        rows.append((
            NO_ROOT, 0, NO_ROOT, 0, 0,
            PARTS.index(section.part), PARTS.index(following.part) if following else NO_PART,
            labels[section.label], section.sung, start, end, sung_end,
            len(earlier) - 1, to_come[section.label], last_lag, first_lag,
            end - before_next[-1] if before_next else 0, song.key_of(section).shift,
            0, 0, 0, 0, 0,
        ))  # fmt: skip
    widths = [end - start for _, start, end in spans]
    widths[-1] += LOOKAHEAD
    return np.array(rows, np.int16).repeat(widths, axis=0).view(SLOT)[:, 0]


def _write_chords(song: Song, slots: Records, length: int) -> None:
    if not song.chords:
        return
    chords = np.array([_chord_row(span.symbol) for span in song.chords])
    edges = slot_of(np.array([(span.start, span.end) for span in song.chords]))  # type: ignore[arg-type]
    time = np.arange(length)
    which = edges[:, 0].searchsorted(time, side="right") - 1  # type: ignore[index]
    left = edges[which, 1] - time  # type: ignore[index]
    held = np.flatnonzero((which >= 0) & (left > 0))
    root, colour, bass, tones = chords[which[held]].T
    shift = slots["shift"][held] % 12
    slots["root"][held] = (root - shift) % 12
    slots["bass"][held] = (bass - shift) % 12
    slots["colour"][held] = colour
    slots["tones"][held] = (tones | tones << 12) >> shift & 0xFFF
    slots["chord_left"][held] = left[held]


@cache
def _chord_row(symbol: str) -> tuple[int, int, int, int]:
    chord = parse_chord(symbol)
    steps = QUALITIES[chord.quality]
    third = 0 if 4 in steps else 1 if 3 in steps else 2
    colour = 1 + third + 3 * (len(steps) > 3) if 7 in steps else 7
    return chord.root, colour, chord.bass, sum(1 << tone for tone in set(chord.tones))
