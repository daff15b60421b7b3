"""What a MIDI channel's settings do to its notes: make them drums, or move their pitch."""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from topline.ingest.readers.smf import BANK, CONTROL, DATA_ENTRY, PARAMETERS, SYSEX, Event

_DRUM_CHANNEL = 9
_DRUM_BANKS = {120: 1, 121: 0, 126: 1, 127: 1}  # General MIDI 2's and XG's
_COARSE_TUNING = {101: 0, 100: 2}  # registered parameter 2
_MASTER_TUNING = re.compile(rb"\x7f.\x04\x04.(.)\xf7", re.DOTALL)
_GS_DRUM_PART = re.compile(rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.).\xf7", re.DOTALL)
_GS_CHANNELS = (9, 0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15)
_MASTER = -1


class Channels:
    def __init__(self, events: Iterable[Event]) -> None:
        # By channel: the ticks at which a setting changes, each with its new value.
        self._drums: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self._tunings: dict[int, list[tuple[int, int]]] = defaultdict(list)
        chosen: dict[int, dict[int, int]] = defaultdict(dict)
        for tick, status, data in events:
            channel = status & 0xF
            if status == SYSEX and (match := _MASTER_TUNING.fullmatch(data)):
                self._tunings[_MASTER].append((tick, match[1][0] - 64))
            elif status == SYSEX and (match := _GS_DRUM_PART.fullmatch(data)):
                self._drums[_GS_CHANNELS[match[1][0] & 0xF]].append((tick, match[2] != b"\0"))
            elif status & 0xF0 != CONTROL:
                continue
            elif data[0] == BANK and data[1] in _DRUM_BANKS:
                self._drums[channel].append((tick, _DRUM_BANKS[data[1]]))
            elif data[0] in _COARSE_TUNING:
                chosen[channel][data[0]] = data[1]
            elif data[0] in PARAMETERS:
                chosen[channel].clear()
            elif data[0] == DATA_ENTRY and chosen[channel] == _COARSE_TUNING:
                self._tunings[channel].append((tick, data[1] - 64))

    def are_drums(self, channel: int, ticks: NDArray[np.float64]) -> NDArray[np.bool_]:
        return _in_force(self._drums[channel], channel == _DRUM_CHANNEL, ticks) > 0

    def semitones(self, channel: int, ticks: NDArray[np.float64]) -> NDArray[np.int_]:
        own, master = (_in_force(self._tunings[key], 0, ticks) for key in (channel, _MASTER))
        return own + master


def _in_force(
    changes: list[tuple[int, int]], initial: int, ticks: NDArray[np.float64]
) -> NDArray[np.int_]:
    times, values = np.array([(-1, initial), *changes], dtype=int).T
    return np.asarray(values[np.searchsorted(times, ticks, "right") - 1])
