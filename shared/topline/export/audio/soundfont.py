"""Reading SoundFont 2 files: which recordings a preset plays, and with what settings.

Names and units follow the SoundFont 2.04 specification. Recordings stay on disk until played.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topline.errors import InputError, quoted


class Gen(IntEnum):
    """Generators. Times are in timecents, pitches in cents and levels in centibels."""

    START, END, LOOP_START, LOOP_END = 0, 1, 2, 3
    COARSE_START, COARSE_END, COARSE_LOOP_START, COARSE_LOOP_END = 4, 12, 45, 50
    CUTOFF, RESONANCE, ENVELOPE_TO_CUTOFF = 8, 9, 11
    # Each envelope is delay, attack, hold, decay, sustain, release, key to hold, key to decay.
    FILTER_ENVELOPE, VOLUME_ENVELOPE, RELEASE = 25, 33, 38
    INSTRUMENT, KEYS, VELOCITIES, ATTENUATION = 41, 43, 44, 48
    COARSE_TUNE, FINE_TUNE, SAMPLE, LOOP_MODE = 51, 52, 53, 54
    SCALE_TUNING, EXCLUSIVE_CLASS, ROOT_KEY = 56, 57, 58


_DEFAULTS = (
    dict.fromkeys(range(61), 0)
    | dict.fromkeys((25, 26, 27, 28, 30, 33, 34, 35, 36, 38), -12000)
    | {Gen.CUTOFF: 13500, Gen.SCALE_TUNING: 100, Gen.ROOT_KEY: -1}
)
_RECORDS = {
    b"phdr": "<20xHHH12x",  # program, bank, first bag
    b"inst": "<20xH",  # first bag
    b"pbag": "<H2x",  # first generator
    b"ibag": "<H2x",
    b"pgen": "<Hh",  # generator, amount
    b"igen": "<Hh",
    b"shdr": "<20xIIIIIBb2xH",  # start, end, loop start, loop end, rate, key, cents, type
}
_DRUM_BANK = 128
_COMPRESSED = 0x10


@dataclass(frozen=True, eq=False)
class Zone:
    keys: range
    velocities: range
    settings: dict[int, int]
    wave: NDArray[np.int16]
    loop: range  # of `wave`; empty where it plays once
    rate: int
    root: int  # the key that plays `wave` at `rate`, before fine tuning


def read_zones(path: Path, program: int, is_drum: bool) -> list[Zone]:
    """The zones of a General MIDI instrument, or of a drum kit."""
    try:
        zones = _instrument(path, path.stat().st_mtime_ns, _DRUM_BANK * is_drum, program)
        fault = "has no drum kit" if is_drum else f"has no General MIDI program {program}"
    except OSError as error:
        zones, fault = [], f"cannot be read ({error.strerror})"
    except NotImplementedError:
        zones, fault = [], "is compressed (SF3)"
    except (ValueError, LookupError, struct.error):
        zones, fault = [], "is damaged or is not a SoundFont"
    if not zones:
        raise InputError("soundfont", f"{quoted(path.name)} {fault}; use a General MIDI .sf2 file")
    return zones


@lru_cache(maxsize=32)
def _instrument(path: Path, _modified: int, bank: int, program: int) -> list[Zone]:
    return list(_zones(np.memmap(path, mode="r").data, bank, program))


def _chunks(data: memoryview) -> dict[bytes, memoryview]:
    """The chunks side by side in `data`. A chunk that holds others goes by its own type."""
    chunks, at = {}, 0
    while at + 8 <= len(data):
        name, size = struct.unpack_from("<4sI", data, at)
        body = data[at + 8 : at + 8 + size]
        if name in (b"RIFF", b"LIST"):
            name, body = bytes(body[:4]), body[4:]
        elif not name.isalpha() and name != b"sm24":
            break
        chunks[name] = body
        at += 8 + size
    return chunks


def _zones(file: memoryview, bank: int, program: int) -> Iterator[Zone]:
    lists = _chunks(_chunks(file)[b"sfbk"])
    chunks = _chunks(lists[b"pdta"])
    table = {name: list(struct.iter_unpack(form, chunks[name])) for name, form in _RECORDS.items()}
    if any(header[-1] & _COMPRESSED for header in table[b"shdr"]):
        raise NotImplementedError
    recordings = np.frombuffer(_chunks(lists[b"sdta"])[b"smpl"], "<i2")
    presets = {(a[1], a[0]): slice(a[2], b[2] + 1) for a, b in pairwise(table[b"phdr"])}
    bags = table[b"pbag"][presets.get((bank, program), slice(0))]
    for outer in _layers(bags, table[b"pgen"], Gen.INSTRUMENT):
        (first,), (last,) = (table[b"inst"][outer[Gen.INSTRUMENT] + i] for i in (0, 1))
        for inner in _layers(table[b"ibag"][first : last + 1], table[b"igen"], Gen.SAMPLE):
            yield _zone(outer, inner, table[b"shdr"][inner[Gen.SAMPLE]], recordings)


def _layers(bags: list[Any], generators: list[Any], link: Gen) -> list[dict[int, int]]:
    """Each zone's generators, over those of the global zone: a first one that links to nothing."""
    zones = [dict(generators[first:last]) for (first,), (last,) in pairwise(bags)]
    shared = zones[0] if zones and link not in zones[0] else {}
    return [shared | zone for zone in zones if link in zone]


def _zone(
    outer: dict[int, int],
    inner: dict[int, int],
    header: tuple[int, ...],
    recordings: NDArray[np.int16],
) -> Zone:
    """A preset's amounts add to its instrument's, and their ranges intersect."""
    settings = {gen: inner.get(gen, usual) + outer.get(gen, 0) for gen, usual in _DEFAULTS.items()}
    keys, velocities = (
        range(max(a & 0xFF, b & 0xFF), min(a >> 8, b >> 8) + 1)
        for gen in (Gen.KEYS, Gen.VELOCITIES)
        for a, b in [(outer.get(gen, 0x7F00), inner.get(gen, 0x7F00))]
    )
    coarse = (Gen.COARSE_START, Gen.COARSE_END, Gen.COARSE_LOOP_START, Gen.COARSE_LOOP_END)
    start, end, loop_start, loop_end = (
        header[fine] + settings[fine] + 32768 * settings[gen] for fine, gen in enumerate(coarse)
    )
    rate, key, cents = header[4:7]
    if not (0 <= start <= end <= len(recordings) and rate):
        raise ValueError
    looped = settings[Gen.LOOP_MODE] & 1 and start <= loop_start < loop_end <= end
    loop = range(loop_start - start, loop_end - start) if looped else range(0)
    if settings[Gen.ROOT_KEY] >= 0:
        key = settings[Gen.ROOT_KEY]
    settings[Gen.FINE_TUNE] += cents + 100 * settings[Gen.COARSE_TUNE]
    return Zone(
        keys, velocities, settings, recordings[start:end], loop, rate, key if key < 128 else 60
    )
