from itertools import product
from xml.etree import ElementTree

import music21
import pytest
from msgspec.structs import replace

from tests.export.songs import EVERY_METER, METERS, pop_song, random_song, triples
from topline.errors import InputError
from topline.export import export
from topline.music.chord import QUALITIES, parse_chord
from topline.music.song import BAR, ChordSpan, Note

TICKS = {"whole": 96, "half": 48, "quarter": 24, "eighth": 12, "16th": 6, "32nd": 3, "64th": 1.5}


def opened(song):
    return music21.converter.parseData(export(song, "musicxml").decode(), format="musicxml")


def tree(song):
    return ElementTree.fromstring(export(song, "musicxml"))


def notes_of(score):
    """Pitch, start and duration in ticks, with tied notes joined."""
    notes, tied = [], {}
    for note in score.flatten().getElementsByClass("Note"):
        pitch, length = note.pitch.midi, round(24 * note.quarterLength)
        if note.tie and note.tie.type != "start":
            tied[pitch][2] += length
        else:
            notes.append([pitch, round(24 * note.offset), length])
            tied[pitch] = notes[-1]
    return [tuple(note) for note in notes]


def shapes(spans, meter="4/4"):
    """One bar as words: `r` marks a rest, `.` a dot, `3` a triplet and `~` a tie."""
    song = pop_song("verse:1", meter=meter, melody=[Note(72, *span) for span in spans])
    marks = {"dot": ".", "time-modification": "3", "tie[@type='start']": "~"}
    return " ".join(
        "r" * len(note.findall("rest"))
        + note.findtext("type")
        + "".join(mark for path, mark in marks.items() if note.findall(path))
        for note in tree(song).iter("note")
    )


@pytest.mark.parametrize(("meter", "grid"), list(product(METERS, [1, 4, 6])))
def test_music21_reads_the_same_notes_and_chord_changes(meter, grid):
    song = random_song(f"{meter} {grid}", meter, grid)
    score = opened(song)
    assert notes_of(score) == triples(song.melody)
    symbols = score.flatten().getElementsByClass("ChordSymbol")
    assert [
        (round(24 * symbol.offset), symbol.root().pitchClass)
        for symbol in symbols
        if symbol.chordKind != "none"
    ] == [(span.start, parse_chord(span.symbol).root) for span in song.chords]


def test_every_bar_is_full_and_every_shape_has_its_true_length():
    for seed, (meter, grid) in enumerate(product(EVERY_METER, [1, 2, 3, 8])):
        song = random_song(seed, meter, grid)
        for bar in tree(song).iter("measure"):
            assert sum(int(length.text) for length in bar.iter("duration")) == song.bar_ticks
            for note in bar.findall("note[type]"):
                length = TICKS[note.findtext("type")] * (1.5 if note.findall("dot") else 1)
                length /= 1.5 if note.findall("time-modification") else 1
                assert length == int(note.findtext("duration"))
            brackets = [tuplet.get("type") for tuplet in bar.iter("tuplet")]
            assert brackets == ["start", "stop"] * (len(brackets) // 2)


@pytest.mark.parametrize(
    ("spans", "meter", "written"),
    [
        ([(0, 96)], "4/4", "whole"),
        ([(0, 36), (36, 60)], "4/4", "quarter. eighth~ half"),
        ([(12, 24), (36, 24)], "4/4", "reighth quarter eighth~ eighth reighth rquarter"),
        ([(0, 18), (18, 12)], "4/4", "eighth. 16th~ 16th r16th reighth rhalf"),
        ([(72, 24)], "4/4", "rhalf rquarter quarter"),
        ([(0, 8), (8, 16)], "2/4", "eighth3 quarter3 rquarter"),
        ([(0, 16), (16, 16), (32, 16)], "2/4", "quarter3 quarter3 quarter3"),
        ([(0, 72)], "3/4", "half."),
        ([(0, 48)], "6/8", "quarter.~ eighth reighth reighth"),
        ([(0, 24), (24, 12)], "6/8", "quarter eighth rquarter."),
    ],
)
def test_note_values_show_the_beat(spans, meter, written):
    assert shapes(spans, meter) == written


@pytest.mark.parametrize(
    ("meter", "beams"),
    [("3/4", ["begin", "end"] * 3), ("6/8", ["begin", "continue", "end"] * 2)],
)
@pytest.mark.parametrize("length", [12, 6])
def test_beams_group_by_beat_and_cross_the_rests_between_detached_notes(meter, beams, length):
    song = pop_song("verse:1", meter=meter, melody=[Note(72, 12 * i, length) for i in range(6)])
    assert [beam.text for beam in tree(song).findall(".//beam[@number='1']")] == beams


def test_every_quality_has_its_tones_in_music21():
    symbols = [f"Eb{quality}" for quality in QUALITIES]
    score = opened(pop_song(f"verse:{len(symbols)}", " ".join(symbols), melody=[]))
    read = score.flatten().getElementsByClass("ChordSymbol")
    for symbol, chord in zip(symbols, read, strict=True):
        tones, heard = set(parse_chord(symbol).tones), set(chord.pitchClasses)
        assert heard - tones <= ({8} if "13" in symbol else set()), symbol  # its 13ths have an 11th
        assert tones <= heard, symbol


def test_slash_chords_and_gaps_are_written():
    song = replace(pop_song("verse:2"), chords=[ChordSpan("D/F♯", 0, BAR)])
    chord, gap = opened(song).flatten().getElementsByClass("ChordSymbol")
    assert (chord.root().name, chord.bass().name) == ("D", "F#")
    assert isinstance(gap, music21.harmony.NoChord)


@pytest.mark.parametrize(
    ("key", "chord", "pitch", "name"),
    [
        ("Gb major", "Gb", 71, "C-5"),
        ("C# minor", "G#", 72, "B#4"),
        ("F major", "F", 70, "B-4"),
        ("C major", "E", 68, "G#4"),
        ("C major", "Fm", 68, "A-4"),
    ],
)
def test_notes_are_spelled_by_key_and_chord(key, chord, pitch, name):
    score = opened(pop_song("verse:1", chord, key=key, melody=[Note(pitch, 0, 24)]))
    assert score.recurse().getElementsByClass("Note")[0].nameWithOctave == name


def test_an_accidental_lasts_for_its_bar():
    melody = [Note(pitch, 24 * i, 24) for i, pitch in enumerate([66, 66, 65, 66, 66])]
    signs = [
        n.findtext("accidental") for n in tree(pop_song("verse:2", melody=melody)).iter("note")
    ]
    assert signs[:5] == ["sharp", None, "natural", "sharp", "sharp"]


def test_tempo_rehearsal_marks_and_key_changes_are_read():
    song = pop_song("verse:2 chorus:2", key="D minor", tempo=90, meter="6/8")
    song = replace(song, sections=[song.sections[0], replace(song.sections[1], key="E major")])
    flat = opened(song).flatten()
    assert flat.getElementsByClass("MetronomeMark")[0].getQuarterBPM() == 90
    marks = [(mark.offset, mark.content) for mark in flat.getElementsByClass("RehearsalMark")]
    assert marks == [(0, "verse A"), (6, "chorus B")]
    keys = [(key.offset, key.name) for key in flat.getElementsByClass("Key")]
    assert keys == [(0, "D minor"), (6, "E major")]


@pytest.mark.parametrize(("pitch", "clef"), [(48, "Bass"), (58, "Treble8vb"), (70, "Treble")])
def test_the_clef_fits_the_melody(pitch, clef):
    score = opened(pop_song("verse:1", melody=[Note(pitch, 0, 24)]))
    assert type(score.recurse().getElementsByClass("Clef")[0]).__name__ == f"{clef}Clef"
    assert notes_of(score) == [(pitch, 0, 24)]


def test_overlapping_notes_get_voices_up_to_a_limit():
    melody = [Note(72, 0, 120), Note(67, 24, 120)]
    assert notes_of(opened(pop_song("verse:2", melody=melody))) == triples(melody)
    with pytest.raises(InputError, match="8 notes at once"):
        export(pop_song("verse:1", melody=[Note(60 + i, 0, 24) for i in range(9)]), "musicxml")


def test_titles_and_labels_stay_text():
    song = pop_song("verse:1", title='</work-title><x a="&">{0}\0\x1b\uffff月')
    sheet = tree(replace(song, sections=[replace(song.sections[0], label="<b>&\x07")]))
    assert sheet.findtext("work/work-title") == '</work-title><x a="&">{0}   月'
    assert sheet.findtext(".//rehearsal") == "verse <b>&"
