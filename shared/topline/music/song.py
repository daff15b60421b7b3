"""The song document: one JSON form for corpus songs, generated songs and edits.

Time is in ticks from the first barline, 24 to the quarter note. Pitch is the sounding MIDI number.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from topline.errors import InputError, quoted
from topline.music.chord import chord_symbol, parse_chord
from topline.music.key import Key, parse_key
from topline.music.saved_json import parse_json

BEAT = 24
SIXTEENTH = BEAT // 4
BAR = 4 * BEAT  # of 4/4
MAX_BARS = 512
MAX_NOTES = 32 * MAX_BARS
MAX_DOCUMENT_BYTES = 4 << 20
SLOWEST, FASTEST = 30, 300

Part = Literal["intro", "verse", "pre-chorus", "chorus", "bridge", "interlude", "outro"]
PARTS: tuple[Part, ...] = get_args(Part)
SUNG_PARTS: tuple[Part, ...] = ("verse", "pre-chorus", "chorus", "bridge")

Start = Annotated[int, Meta(ge=0)]
Duration = Annotated[int, Meta(gt=0)]


class Note(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    pitch: Annotated[int, Meta(ge=0, le=127)]
    start: Start
    duration: Duration

    @property
    def end(self) -> int:
        return self.start + self.duration


Notes = Annotated[list[Note], Meta(max_length=MAX_NOTES)]


class ChordSpan(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    symbol: str
    start: Start
    duration: Duration

    @property
    def end(self) -> int:
        return self.start + self.duration


class Section(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    part: Part
    label: Annotated[str, Meta(max_length=40)]  # sections with one label share their material
    bars: Annotated[int, Meta(gt=0, le=MAX_BARS)]
    key: str | None = None  # where it differs from the song's

    @property
    def sung(self) -> bool:
        return self.part in SUNG_PARTS


class Band(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The tracks of the `learned` style, which a model wrote for this song."""

    model: Annotated[str, Meta(max_length=200)] = ""
    seed: Annotated[int, Meta(ge=0, lt=2**53)] = 0
    # For each bar, a checksum of the melody and chords that the tracks were written for.
    written_for: Annotated[list[int], Meta(max_length=MAX_BARS)] = []
    bass: Notes = []
    keys: Notes = []
    counter: Notes = []

    @property
    def tracks(self) -> tuple[list[Note], list[Note], list[Note]]:
        """In the order in which they are written."""
        return self.bass, self.keys, self.counter


class Song(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: Annotated[int, Meta(ge=1, le=1)] = 1
    title: Annotated[str, Meta(max_length=200)] = ""
    key: str
    tempo: (
        Annotated[int, Meta(ge=SLOWEST, le=FASTEST)]
        | Annotated[float, Meta(ge=SLOWEST, le=FASTEST)]
    )  # quarter notes a minute
    meter: str = "4/4"
    ticks_per_beat: Annotated[int, Meta(ge=BEAT, le=BEAT)] = BEAT
    style: str = "pop"  # of the arrangement
    sections: Annotated[list[Section], Meta(min_length=1)]
    chords: list[ChordSpan] = []  # a gap means no chord
    melody: Notes = []
    band: Band | UnsetType = UNSET
    origin: dict[str, Any] = {}

    @property
    def bars(self) -> int:
        return sum(section.bars for section in self.sections)

    @property
    def bar_ticks(self) -> int:
        return ticks_in_bar(self.meter)

    @property
    def ticks(self) -> int:
        return self.bars * self.bar_ticks

    @property
    def seconds(self) -> float:
        return self.ticks / BEAT * 60 / self.tempo

    def key_of(self, section: Section) -> Key:
        return parse_key(section.key or self.key)

    def spans(self) -> Iterator[tuple[Section, int, int]]:
        """Each section with the ticks at which it starts and ends."""
        start, bar = 0, self.bar_ticks
        for section in self.sections:
            end = start + section.bars * bar
            yield section, start, end
            start = end


def parse_meter(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9]|1[0-6])/(2|4|8|16)", text)
    if not match:
        raise InputError("meter", f"{quoted(text)} is not a metre; write it as 4/4 or 6/8")
    return int(match[1]), int(match[2])


def ticks_in_bar(meter: str) -> int:
    count, unit = parse_meter(meter)
    return count * BAR // unit


def song_to_json(song: Song) -> bytes:
    return msgspec.json.encode(song)


def stored_song(document: bytes | str) -> Song:
    """A document that Topline itself wrote, and so needs no tidying."""
    return msgspec.json.decode(document, type=Song)


def song_from_json(document: bytes | str) -> Song:
    """Read a user's document, in any Unicode encoding that JSON is saved in."""
    return song_from_dict(parse_json(document, "song"))


def song_from_dict(document: object) -> Song:
    """Check a user's document, put its events in order and respell its keys and style."""
    # The arranger imports this module.
    from topline.music.arrange import parse_style
    from topline.music.arrange.stored import checksums

    if isinstance(document, dict):  # null leaves a field unset
        document = {name: value for name, value in document.items() if value is not None}
    try:
        song = msgspec.convert(document, Song, strict=False)
        song_to_json(song)  # half of a surrogate pair is JSON, but cannot be stored as text
    except (msgspec.ValidationError, UnicodeEncodeError, RecursionError) as error:
        raise InputError("song", str(error)) from None
    if song.bars > MAX_BARS:
        raise InputError("song", f"it has {song.bars} bars, and the limit is {MAX_BARS}")
    song = replace(
        song,
        key=str(parse_key(song.key)),
        style=parse_style(song.style),
        sections=[replace(s, key=s.key and str(parse_key(s.key))) for s in song.sections],
        chords=sorted(song.chords, key=lambda span: span.start),
        melody=sorted(song.melody, key=lambda note: note.start),
    )
    for span in song.chords:
        parse_chord(span.symbol)
    for earlier, later in pairwise(song.chords):
        if earlier.end > later.start:
            raise InputError("song", f"two chords overlap at tick {later.start}; shorten the first")
    ticks = song.ticks
    for name, events in (("note", song.melody), ("chord", song.chords)):
        if late := [event for event in events if event.end > ticks]:
            raise InputError(
                "song",
                f"the {name} at tick {late[0].start} runs past the last section, which ends at "
                f"tick {ticks}; shorten it or add bars",
            )
    if (
        song.band and not song.band.written_for
    ):  # the user's own tracks, meant for the song as it is
        return replace(song, band=replace(song.band, written_for=checksums(song)))
    return song


def single_line(notes: Iterable[Note]) -> list[Note]:
    """One note at a time: the highest of those that start together, cut where the next starts."""
    line: list[Note] = []
    for note in sorted(notes, key=lambda note: (note.start, -note.pitch)):
        if line and line[-1].start == note.start:
            continue
        if line and line[-1].end > note.start:
            line[-1] = replace(line[-1], duration=note.start - line[-1].start)
        line.append(note)
    return line


def merged_chords(spans: Iterable[ChordSpan]) -> list[ChordSpan]:
    """The same harmony, with each run of one symbol as one span."""
    merged: list[ChordSpan] = []
    for span in spans:
        if merged and merged[-1].symbol == span.symbol and merged[-1].end == span.start:
            merged[-1] = replace(merged[-1], duration=span.end - merged[-1].start)
        else:
            merged.append(span)
    return merged


def normalised(song: Song) -> Song:
    """The song with every section moved to C major or A minor, by at most a tritone."""
    home = Key(0, parse_key(song.key).minor)
    chords: list[ChordSpan] = []
    melody: list[Note] = []
    for section, start, end in song.spans():
        shift = song.key_of(section).shift
        melody += [replace(n, pitch=n.pitch - shift) for n in song.melody if start <= n.start < end]
        for span in song.chords:
            first, last = max(span.start, start), min(span.end, end)
            if first < last:
                symbol = chord_symbol(parse_chord(span.symbol).transposed(-shift), home)
                chords.append(ChordSpan(symbol, first, last - first))
    sections = [replace(section, key=None) for section in song.sections]
    return replace(song, key=str(home), sections=sections, chords=chords, melody=melody)
