"""The melody as note elements: voices, spelling, accidentals, ties, beams and brackets."""

from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from topline.errors import InputError
from topline.export.musicxml.harmony import alteration
from topline.export.musicxml.values import Value
from topline.music.chord import parse_chord
from topline.music.key import Key
from topline.music.pitch import name_of, spell
from topline.music.song import Note, Song

MAX_VOICES = 8
_LOWEST = 13  # MusicXML has no octave below 0, and C0 may be spelled B#
_SIGNS = {-1: "flat", 0: "natural", 1: "sharp"}


class Written(NamedTuple):
    """A note's share of one bar."""

    name: str
    octave: int
    start: int  # ticks from this barline, so negative where the note is tied over it
    end: int


def voices_by_bar(song: Song) -> list[dict[int, list[Written]]]:
    """Each bar's notes by voice. Only notes that overlap need a voice after the first."""
    length, ends = song.bar_ticks, [0] * MAX_VOICES
    keys = [song.key_of(section) for section in song.sections for _ in range(section.bars)]
    bars: list[dict[int, list[Written]]] = [defaultdict(list, {1: []}) for _ in keys]
    for note in sorted(song.melody, key=lambda note: (note.start, -note.pitch)):
        voice = next((i for i, end in enumerate(ends) if end <= note.start), None)
        if voice is None or note.pitch < _LOWEST:
            raise InputError(
                "song",
                f"a lead sheet holds {MAX_VOICES} notes at once, none below C#0; "
                f"mend the note at tick {note.start} or export MIDI",
            )
        ends[voice] = note.end
        name = _spelled(note, keys[note.start // length], song)
        octave = (note.pitch - alteration(name)) // 12 - 1
        for bar in range(note.start // length, (note.end - 1) // length + 1):
            barline = bar * length
            bars[bar][voice + 1].append(
                Written(name, octave, note.start - barline, note.end - barline)
            )
    return bars


def _spelled(note: Note, key: Key, song: Song) -> str:
    """By the key, but off the scale as its chord has it: G# over E major, and Ab over F minor."""
    if note.pitch % 12 not in key.scale:
        index = bisect_right(song.chords, note.start, key=lambda span: span.start) - 1
        if index >= 0 and note.start < song.chords[index].end:
            chord = parse_chord(song.chords[index].symbol)
            if note.pitch % 12 in chord.tones:
                return name_of(spell(note.pitch, key.spell(chord.root) - 6))
    return name_of(key.spell(note.pitch))


class Accidentals:
    """The signs in force through one bar."""

    def __init__(self, key: Key) -> None:
        names = map(name_of, range(key.sharps - 1, key.sharps + 6))
        self._signature = {name[0]: alteration(name) for name in names}
        self._changed: dict[tuple[str, int], int] = {}

    def before(self, note: Written) -> str:
        place, alter = (note.name[0], note.octave), alteration(note.name)
        if alter == self._changed.get(place, self._signature[note.name[0]]):
            return ""
        self._changed[place] = alter
        return f"<accidental>{_SIGNS[alter]}</accidental>"


def note_element(value: Value, note: Written | None, voice: int, accidentals: Accidentals) -> str:
    sound, accidental, ties = "<rest/>", "", []
    if note:
        alter = f"<alter>{alteration(note.name)}</alter>" if note.name[1:] else ""
        sound = f"<pitch><step>{note.name[0]}</step>{alter}<octave>{note.octave}</octave></pitch>"
        ties = ["stop"] * (note.start < value.start) + ["start"] * (value.end < note.end)
        accidental = accidentals.before(note) if note.start == value.start else ""
    notations = "".join(f'<tied type="{tie}"/>' for tie in ties)
    ratio = ""
    if value.triplet:
        ratio = (
            "<time-modification><actual-notes>3</actual-notes>"
            "<normal-notes>2</normal-notes></time-modification>"
        )
        notations += '<tuplet type="start"/>' * (value.start == value.triplet[0])
        notations += '<tuplet type="stop"/>' * (value.end == value.triplet[1])
    return "".join(
        (
            f"<note>{sound}<duration>{value.end - value.start}</duration>",
            *(f'<tie type="{tie}"/>' for tie in ties),
            f"<voice>{voice}</voice><type>{value.type}</type>",
            "<dot/>" * value.dotted,
            accidental,
            ratio,
            *(f'<beam number="{i}">{beam}</beam>' for i, beam in enumerate(value.beams, 1)),
            notations and f"<notations>{notations}</notations>",
            "</note>",
        )
    )
