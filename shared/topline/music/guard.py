"""The copy guard: finds runs of notes that a training song has too, in any key.

A run is compared by its intervals and the gaps between its onsets. The index holds a 32-bit hash
of every run of 6 to 12 notes, and none of the music. A copy is never missed; about one look-up in
4,000 finds a run that is not there.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from topline.music.song import Note

COPY_RUN = 12  # notes in a row that count as a copy
SHORTEST_RUN = 6  # shorter matches are in every song, and are reported as 0
LEAST_INTERVALS = 4  # runs with fewer distinct intervals, such as scales, belong to nobody


class CopyIndex:
    def __init__(self, content: bytes) -> None:
        self.hashes = np.frombuffer(content, "<u4")

    @classmethod
    def of(cls, melodies: Iterable[Sequence[Note]], also: bytes = b"") -> "CopyIndex":
        """An index of single-line melodies, together with all that the index `also` holds."""
        hashes = [_all_hashes(*_columns(melody)) for melody in melodies]
        return cls(np.unique(np.concatenate([cls(also).hashes, *hashes])).astype("<u4").tobytes())

    def to_bytes(self) -> bytes:
        return self.hashes.tobytes()

    def matches(self, melody: Sequence[Note]) -> NDArray[np.int64]:
        """For each note, the length of the longest match that ends on it."""
        lengths: NDArray[np.int64] = _match_lengths(self.hashes, *_columns(melody))
        return lengths

    def longest_match(self, melody: Sequence[Note]) -> int:
        return int(self.matches(melody).max(initial=0))


def _columns(melody: Sequence[Note]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    pitches, starts = [note.pitch for note in melody], [note.start for note in melody]
    return np.array(pitches, np.int64), np.array(starts, np.int64)


@njit(cache=True)
def _extended(run: Any, pitches: Any, starts: Any, note: int) -> Any:
    """The hash of a run, grown backwards by the move that leads to `note`."""
    move = (starts[note] - starts[note - 1]) * 512 + pitches[note] - pitches[note - 1] + 256
    run = (run ^ np.uint64(move)) * np.uint64(0x9E3779B97F4A7C15)
    return run ^ (run >> np.uint64(29))


@njit(cache=True)
def _all_hashes(pitches: Any, starts: Any) -> Any:
    hashes = []
    for last in range(len(pitches)):
        run = np.uint64(0)
        for length in range(2, min(COPY_RUN, last + 1) + 1):
            run = _extended(run, pitches, starts, last + 2 - length)
            if length >= SHORTEST_RUN:
                hashes.append(np.uint32(run >> np.uint64(32)))
    return np.array(hashes, np.uint32)


@njit(cache=True)
def _holds(hashes: Any, run: Any) -> bool:
    """Hashes are spread evenly, so the search starts close to its answer."""
    wanted = np.uint32(run >> np.uint64(32))
    guess, margin = int(wanted / 2**32 * len(hashes)), 256
    low, high = max(guess - margin, 0), min(guess + margin, len(hashes))
    while low > 0 and hashes[low] > wanted:
        low = max(low - margin, 0)
    while high < len(hashes) and hashes[high - 1] < wanted:
        high = min(high + margin, len(hashes))
    place = low + np.searchsorted(hashes[low:high], wanted)
    return bool(place < high and hashes[place] == wanted)


@njit(cache=True)
def match_length(hashes: Any, pitches: Any, starts: Any, last: int, shortest: int) -> int:
    """The longest match, from `shortest` to COPY_RUN notes, that ends on note `last`; or 0."""
    run, intervals, distinct, longest = np.uint64(0), 0, 0, 0
    for length in range(2, min(COPY_RUN, last + 1) + 1):
        note = last + 2 - length
        run = _extended(run, pitches, starts, note)
        bit = 1 << (pitches[note] - pitches[note - 1]) % 63
        distinct += not intervals & bit
        intervals |= bit
        if length >= shortest and distinct >= LEAST_INTERVALS:
            if not _holds(hashes, run):
                break
            longest = length
    return longest


@njit(cache=True)
def _match_lengths(hashes: Any, pitches: Any, starts: Any) -> Any:
    lengths = np.zeros(len(pitches), np.int64)
    for last in range(1, len(pitches)):
        lengths[last] = match_length(hashes, pitches, starts, last, SHORTEST_RUN)
        if lengths[last] == COPY_RUN <= lengths[last - 1]:  # overlapping copies add up
            lengths[last] = lengths[last - 1] + 1
    return lengths
