"""MP3 from LAME, which uses one core: long sound is coded in overlapping pieces, side by side.

A frame is a header and then a slot. Its data may begin in the slots before it (the bit reservoir),
so two pieces can be joined at a frame where the later borrows no more than the earlier left.
"""

import lameenc

from topline.cores import on_all_cores
from topline.export.audio.signal import RATE, Samples

_KILOBITS = 80  # a second, for each channel
_QUALITY = 7  # LAME's scale, from 0 (slowest) to 9
_FRAME = 1152  # samples
_PIECE = 16 * 49  # frames; their sizes repeat after 49, so all pieces lay out their bytes alike
_SEAMS = range(10, 28)  # frames of the overlap that neither coder's start or end has touched
_OVERLAP = 32  # frames
_HEADER = {1: 21, 2: 36}  # bytes, with the side information, by channels


def mp3(samples: Samples) -> bytes:
    """Of (frames, channels)."""
    step, overlap, channels = _PIECE * _FRAME, _OVERLAP * _FRAME, samples.shape[1]
    starts = range(0, max(len(samples) - overlap, 1), step)
    pieces = on_all_cores(_coded, [samples[at : at + step + overlap] for at in starts])
    file = bytearray()
    for number, piece in enumerate(pieces):
        at = number * _size(_PIECE, channels)
        if number and not _take_over(piece, file[at:], channels):
            return bytes(_coded(samples))
        file[at:] = piece
    return bytes(file)


def _size(frames: int, channels: int) -> int:
    """In bytes, rounded down."""
    return frames * _FRAME * _KILOBITS * channels * 125 // RATE


def _coded(samples: Samples) -> bytearray:
    encoder = lameenc.Encoder()
    encoder.set_in_sample_rate(RATE)
    encoder.set_out_sample_rate(RATE)
    encoder.set_channels(samples.shape[1])
    encoder.set_bit_rate(_KILOBITS * samples.shape[1])
    encoder.set_quality(_QUALITY)
    encoder.silence()
    return bytearray(encoder.encode(samples.tobytes()) + encoder.flush())


def _take_over(piece: bytearray, earlier: bytearray, channels: int) -> bool:
    """Give `piece` the earlier coder's frames up to a seam. False if there is none."""
    at, slots = 0, list[int]()
    for frame in range(_SEAMS.stop):
        left, borrowed = (int.from_bytes(p[at + 4 : at + 6]) >> 7 for p in (earlier, piece))
        if frame in _SEAMS and borrowed <= left:
            for place in slots[len(slots) - borrowed :]:
                earlier[place] = piece[place]
            piece[:at] = earlier[:at]
            return True
        size = _size(1, channels) + (piece[at + 2] >> 1 & 1)  # the header's padding bit
        slots += range(at + _HEADER[channels], at + size)
        at += size
    return False
