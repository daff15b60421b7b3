"""Type-1 MIDI files: a conductor track, then one track for each player, exactly on the grid."""

import struct
from collections.abc import Iterator, Sequence

import numpy as np
from symusic.core import NoteTickList, ScoreTick, TrackTick

from topline.export.text import chord_changes, printable, section_name
from topline.music.arrange import Track, arrange
from topline.music.arrange.rhythm import beats
from topline.music.song import BEAT, Song, parse_meter

RESOLUTION = 480  # file ticks to the quarter note
_SCALE = RESOLUTION // BEAT
_TEXT, _NAME, _MARKER, _END, _TEMPO, _METER, _KEY = 0x01, 0x03, 0x06, 0x2F, 0x51, 0x58, 0x59
_HEADER = struct.Struct(">4sIHHH")


def song_to_midi(song: Song) -> bytes:
    # symusic writes notes fast, but no title, text event or song end: hence our own conductor.
    players = _score(arrange(song)).dumps_midi()
    count = _HEADER.unpack_from(players)[3]
    header = _HEADER.pack(b"MThd", 6, 1, count + 1, RESOLUTION)
    return header + _conductor(song) + players[_HEADER.size :]


def _score(tracks: Sequence[Track]) -> ScoreTick:
    score = ScoreTick(RESOLUTION)
    for track in tracks:
        written = TrackTick(track.name, track.program, track.is_drum)
        written.notes = NoteTickList.from_numpy(
            np.array([note.start for note in track.notes], np.int32) * _SCALE,
            np.array([note.duration for note in track.notes], np.int32) * _SCALE,
            np.array([note.pitch for note in track.notes], np.int8),
            np.array([note.velocity for note in track.notes], np.int8),
        )
        score.tracks.append(written)
    return score


def _conductor(song: Song) -> bytes:
    body, now = bytearray(), 0
    for tick, kind, data in sorted(_events(song), key=lambda event: event[0]):
        body += b"%b\xff%c%b%b" % (_varint((tick - now) * _SCALE), kind, _varint(len(data)), data)
        now = tick
    return b"MTrk" + len(body).to_bytes(4) + body


def _events(song: Song) -> Iterator[tuple[int, int, bytes]]:
    count, unit = parse_meter(song.meter)
    click = beats(song.meter)[0].length  # MIDI clocks, like song ticks, are 24 to the quarter
    yield 0, _NAME, printable(song.title).encode()
    yield 0, _TEMPO, round(60e6 / song.tempo).to_bytes(3)
    yield 0, _METER, bytes((count, unit.bit_length() - 1, click, 8))
    key = None
    for section, start, _ in song.spans():
        if song.key_of(section) != key:
            key = song.key_of(section)
            yield start, _KEY, struct.pack("b?", *key)
        yield start, _MARKER, section_name(section).encode()
    for tick, symbol in chord_changes(song):
        yield tick, _TEXT, f"chord: {symbol or 'N.C.'}".encode()
    yield song.ticks, _END, b""


def _varint(number: int) -> bytes:
    """Seven bits a byte, the top bit set on all but the last."""
    digits = [number & 0x7F]
    while number := number >> 7:
        digits.append(number & 0x7F | 0x80)
    return bytes(reversed(digits))
