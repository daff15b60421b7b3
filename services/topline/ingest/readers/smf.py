"""A Standard MIDI File, split into what symusic parses correctly and what it does not.

symusic loses notes that follow a system-exclusive event or are never closed, misplaces those after
an escape event, garbles text outside UTF-8 and skips text events. So each track reaches it with
its notes untouched and every such event swapped for a numbered marker, whose time it then gives.
"""

import re
import struct
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import symusic

from topline.errors import InputError
from topline.ingest.score import Notes
from topline.intake.limits import check_notes, check_tracks

META, SYSEX, CONTROL = 0xFF, 0xF0, 0xB0
END_OF_TRACK = 0x2F
BANK, DATA_ENTRY, PARAMETERS = 0, 6, (98, 99, 100, 101)  # the controllers that change a note
_NUMBER = rb"[\x80-\xff]{0,3}[\x00-\x7f]"
_PAIR = rb"[\x00-\x7f]{2}"
_NOTE_RUN = re.compile(
    rb"(?:%b([\x80-\xaf\xe0-\xef])%b(?:%b%b)*+)++" % (_NUMBER, _PAIR, _NUMBER, _PAIR)
)
_HEAD = re.compile(
    rb"(%b)(?:(\xff.|[\xf0\xf7])(%b)|([\x80-\xef])?)" % (_NUMBER, _NUMBER), re.DOTALL
)
# symusic reports a track's program but not its channel, so each channel gets its own number.
_CHANNELS_AS_PROGRAMS = b"".join(bytes((0, 0xC0 + channel, channel)) for channel in range(16))
_ALL_OFF = b"".join(bytes((0, 0x80 + c, pitch, 0)) for c in range(16) for pitch in range(128))
Metas = dict[int, list[tuple[float, bytes]]]  # meta events by type: song tick and data


class Event(NamedTuple):
    tick: int
    status: int
    data: bytes  # a meta event's starts with its type


class Chunk(NamedTuple):
    events: list[Event]
    notes: dict[int, Notes]  # by channel, in the file's ticks
    unclosed: int  # notes that now last until the next one starts


def read_smf(content: bytes) -> tuple[int, list[Chunk]]:
    """The file's ticks to the quarter note, and its tracks."""
    content = content[content.index(b"MThd") :]  # past a RIFF or MacBinary wrapper
    if len(content) < 14:
        raise _damaged("it ends inside its header")
    size, kind, count, resolution = struct.unpack_from(">IHHH", content, 4)
    if kind > 1 and count > 1:
        raise InputError(
            "file", "it is MIDI type 2, a set of separate sequences; save it as type 0 or 1"
        )
    if not 0 < resolution < 0x8000:
        raise InputError(
            "file", "it counts time in SMPTE frames, not beats; save it with musical time (PPQ)"
        )
    chunks: list[Chunk] = []
    at = 8 + size
    while at + 8 <= len(content):
        end = at + 8 + int.from_bytes(content[at + 4 : at + 8])
        if not content.startswith(b"MTrk", at):  # other chunks are for other programs
            at = end
            continue
        if end > len(content):
            raise _damaged(f"it ends inside track {len(chunks) + 1}")
        chunks.append(_chunk(content[at + 8 : end], len(chunks) + 1))
        check_notes(sum(len(notes) for chunk in chunks for notes in chunk.notes.values()))
        check_tracks(sum(len(chunk.notes) or 1 for chunk in chunks))
        at = end
    if len(chunks) < count:
        raise _damaged(f"it promises {count} tracks and holds {len(chunks)}")
    return resolution, chunks


def _damaged(cause: str) -> InputError:
    return InputError("file", f"this MIDI file is damaged: {cause}; copy or export it again")


def _chunk(track: bytes, number: int) -> Chunk:
    plain, asides = _set_aside(track, number)
    # Spare note-offs, one tick after the end, bring out the notes that were never closed.
    spare = Counter[tuple[int, int]]()
    closing = _ALL_OFF
    while True:
        body = b"%b%b\1\xff\1\0%b\0\xff\x2f\0" % (_CHANNELS_AS_PROGRAMS, plain, closing)
        parsed: Any = symusic.Score.from_midi(
            b"MThd\0\0\0\6\0\0\0\1\1\xe0MTrk%b%b" % (len(body).to_bytes(4), body)
        )
        events = [Event(mark.time, *asides[int(mark.text)]) for mark in parsed.markers]
        notes = {part.program: _array(part) for part in parsed.tracks if len(part.notes)}
        check_notes(sum(map(len, notes.values())))
        late = Counter(
            (channel, int(pitch))
            for channel, rows in notes.items()
            for pitch in rows[rows[:, 1] > events[-1].tick, 2]
        )
        used_up = [key for key, count in late.items() if count > spare[key]]
        if not used_up:
            break
        for key in used_up:
            spare[key] = 4 * late[key]
        closing = _ALL_OFF + b"".join(bytes((0, 0x80 + c, p, 0)) * n for (c, p), n in spare.items())
    if events[0].tick < 0 or any((rows[:, :2] < 0).any() for rows in notes.values()):
        raise _damaged(f"the times in track {number} overflow")
    for rows in notes.values():
        ends = np.append(np.sort(rows[:, 0]), events[-1].tick)
        unclosed = rows[:, 1] > events[-1].tick
        rows[unclosed, 1] = ends[np.searchsorted(ends[:-1], rows[unclosed, 0], "right")]
    return Chunk(events, notes, late.total())


def _set_aside(track: bytes, number: int) -> tuple[bytes, list[tuple[int, bytes]]]:
    """The track with a status on every run of notes, and the events that markers stand for."""
    plain: list[bytes] = []
    asides: list[tuple[int, bytes]] = []

    def mark(delta: bytes, status: int, data: bytes) -> None:
        plain.append(b"%b\xff\6\6%06d" % (delta, len(asides)))
        asides.append((status, data))

    at, running, padding = 0, 0, len(track.rstrip(b"\0"))
    while at < padding:
        if run := _NOTE_RUN.match(track, at):
            plain.append(run[0])
            at, running = run.end(), run[1][0]
            continue
        head = _HEAD.match(track, at)
        if not head:
            raise _damaged(f"track {number} cannot be followed past byte {at}")
        delta, system, length, status = head.groups()
        running = status[0] if status else running
        size = _value(length) if system else 1 if 0xC0 <= running < 0xE0 else 2
        data, at = track[head.end() : head.end() + size], head.end() + size
        if at > len(track) or not (system or (running and (status or data[0] < 0x80))):
            raise _damaged(f"track {number} has a broken event at byte {head.start()}")
        if system:
            mark(delta, system[0], system[1:] + data)
        elif size == 1 or (running >> 4 == 0xB and data[0] in (BANK, DATA_ENTRY, *PARAMETERS)):
            mark(delta, running, data)
        else:
            plain.append(b"%b%c%c%c" % (delta, running, data[0] & 0x7F, min(data[1], 0x7F)))
    mark(b"\0", META, bytes([END_OF_TRACK]))
    return b"".join(plain), asides


def _value(number: bytes) -> int:
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(reversed(number)))


def _array(part: symusic.types.Track) -> Notes:
    notes = part.notes.numpy()
    start = notes["time"].astype(float)
    return np.column_stack([start, start + notes["duration"], notes["pitch"], notes["velocity"]])
