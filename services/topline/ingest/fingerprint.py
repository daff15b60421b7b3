"""A few numbers that a song shares with its copies, in any key, format or tempo."""

import zlib
from array import array
from itertools import pairwise

from topline.music.chord import parse_chord
from topline.music.song import Song

_STEPS = 6  # from note to note, in one figure
_MARKS = 24


def fingerprint(song: Song) -> list[int]:
    """The lowest hashes of the melody's figures: a bottom-k sketch (Broder 1997).

    A song with no melody is known by its chords' roots.
    """
    events = [(note.pitch, note.start) for note in song.melody]
    events = events or [(parse_chord(span.symbol).root, span.start) for span in song.chords]
    octave = 256 if song.melody else 12
    steps = array("i", ((b - a) % octave + 256 * (u - t) for (a, t), (b, u) in pairwise(events)))
    firsts = range(max(len(steps) - _STEPS + 1, 1))
    # CRC-32 is linear; multiplying it keeps like figures from hashing low together.
    hashes = {zlib.crc32(steps[at : at + _STEPS]) * 0x9E3779B97F4A7C15 % 2**63 for at in firsts}
    return sorted(hashes)[:_MARKS]
