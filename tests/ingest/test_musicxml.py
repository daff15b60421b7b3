import warnings

import music21
import pytest

from tests.ingest.tunes import music_of, notes_of, read, zipped
from topline.errors import InputError
from topline.ingest.datasets import openewld
from topline.ingest.readers.musicxml import read_musicxml, read_mxl

OPEN = '<barline location="left"><repeat direction="forward"/></barline>'
CLOSE = '<barline><repeat direction="backward"/></barline>'


def note(name, quarters=4, more=""):
    pitch = f"<pitch><step>{name[0]}</step><octave>{name[1:] or 4}</octave></pitch>"
    return f"<note>{pitch}<duration>{quarters * 6:g}</duration>{more}</note>"


def chord(root, kind="major", more=""):
    return f"<harmony><root><root-step>{root}</root-step></root><kind>{kind}</kind>{more}</harmony>"


def words(text, tag="words"):
    return f"<direction><direction-type><{tag}>{text}</{tag}></direction-type></direction>"


def ending(numbers, bar):
    start, stop = (
        f'<barline><ending number="{numbers}" type="{t}"/></barline>' for t in ("start", "stop")
    )
    return start + bar + stop


def score(*bars, attributes=""):
    time = "<time><beats>4</beats><beat-type>4</beat-type></time>"
    first = f"<attributes><divisions>6</divisions>{attributes}{time}</attributes>{bars[0]}"
    measures = "".join(f"<measure>{bar}</measure>" for bar in (first, *bars[1:]))
    return f'<score-partwise><part id="P1">{measures}</part></score-partwise>'.encode()


def letters(content):
    return "".join("C.D.EF.G.A.B"[note.pitch % 12] for note in read(content).melody)


@pytest.mark.parametrize(
    ("bars", "played"),
    [
        ([note("C"), note("D") + CLOSE, note("E")], "CDCDE"),
        ([note("C"), OPEN + note("D") + CLOSE.replace("/>", ' times="3"/>')], "CDDD"),
        ([note("C"), ending(1, note("D") + CLOSE), ending(2, note("E")), note("F")], "CDCEF"),
        ([note("C"), ending("1, 2", note("D") + CLOSE), ending(3, note("E"))], "CDCDCE"),
        ([note("C"), ending(1, note("D") + CLOSE), ending(2, note("E")), note("F") + CLOSE],
         "CDCEFF"),
        ([note("C") + words("Fine") + CLOSE, note("D") + words("D.C. al Fine")], "CCDC"),
        (
            [note("C"), words("", "segno") + note("D") + words("To Coda"),
             note("E") + words("D.S. al Coda"), words("", "coda") + note("F")],
            "CDEDF",
        ),
    ],
)  # fmt: skip
def test_repeats_are_played_out(bars, played):
    assert letters(score(*bars)) == played


def test_a_pickup_ties_and_triplets_keep_their_time():
    triplet = "".join(note(name, 1 / 3) for name in "EFG")
    song = read(score(note("G", 1), triplet + note("C", 3, '<tie type="start"/>'), note("C")))
    assert notes_of(song) == [(67, 72, 24), (64, 96, 8), (65, 104, 8), (67, 112, 8), (60, 120, 168)]
    assert [(section.part, section.bars) for section in song.sections] == [
        ("intro", 1),
        ("verse", 2),
    ]


def test_a_repeat_from_a_short_last_bar_joins_the_pickup():
    song = read(score(note("G", 1), note("C"), note("D", 3) + CLOSE))
    assert [start for _, start, _ in notes_of(song)] == [72, 96, 192, 264, 288, 384]


def test_a_transposing_instrument_gives_the_notes_chords_and_key_that_sound():
    clarinet = "<key><fifths>1</fifths></key><transpose><chromatic>-2</chromatic></transpose>"
    song = read(
        score(chord("D", "dominant") + note("A"), chord("G") + note("G"), attributes=clarinet)
    )
    assert [note.pitch for note in song.melody] == [67, 65]
    assert (song.key, [chord.symbol for chord in song.chords]) == ("F major", ["C7", "F"])


def test_chord_symbols_keep_their_degrees_basses_offsets_and_gaps():
    flat_nine = (
        "<degree><degree-value>9</degree-value><degree-alter>-1</degree-alter>"
        "<degree-type>add</degree-type></degree><offset>12</offset>"
    )
    over_e = "<bass><bass-step>E</bass-step></bass>"
    song = read(
        score(
            chord("C", more=over_e) + chord("G", "dominant", flat_nine) + note("C"),
            words("N.C.") + note("D"),
        )
    )
    assert [(c.symbol, c.start, c.duration) for c in song.chords] == [
        ("C/E", 0, 48),
        ("G7b9", 48, 48),
    ]


def test_rehearsal_marks_give_the_sections():
    marks = {0: words("Verse"), 3: words("Refrain", "rehearsal"), 8: words("Verse 2")}
    song = read(score(*(marks.get(bar, "") + note("CDE"[bar % 3]) for bar in range(11))))
    assert [(s.part, s.label, s.bars) for s in song.sections] == [
        ("verse", "A", 3), ("chorus", "B", 5), ("verse", "A", 3)
    ]  # fmt: skip


def test_what_is_left_out_is_reported():
    grace = "<note><grace/><pitch><step>B</step><octave>3</octave></pitch></note>"
    remarks = read(score(grace + note("E") + note("C", more="<chord/>"))).origin["remarks"]
    assert remarks[:2] == [
        "1 grace note left out",
        "1 note outside the melody taken as accompaniment",
    ]


def test_any_encoding_and_the_zipped_form_give_the_same_song():
    plain = score(chord("C") + note("C"), note("E"))
    declared = '<?xml version="1.0" encoding="UTF-16"?>' + plain.decode()
    for content in (declared.encode("utf-16"), b"\xef\xbb\xbf" + plain, zipped({"a.xml": plain})):
        assert music_of(read(content)) == music_of(read(plain))


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "title.txt").write_text("private")
    for value in (f'SYSTEM "{(tmp_path / "title.txt").as_uri()}"', '"ha"'):
        declared = f"<!DOCTYPE score-partwise [<!ENTITY a {value}>]>".encode()
        with pytest.raises(InputError, match="entities"):
            read(declared + score(words("&a;") + note("C")))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (score(note("C"))[:-9], "damaged"),
        (b"<html></html>", "not a score"),
        (score(note("C"), note("H")), "bar 2"),
        (score(note("C", float("nan"))), "bar 1"),
        (score(note("C") + CLOSE.replace("/>", ' times="999999999"/>')), "limit of 512 bars"),
        (b"<a>" + b"<b/>" * 700_000, "XML tags"),
        (zipped({"a.xml": b"<" + bytes(9 << 20)}), "limit of 8 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_each_conformance_file_gives_the_notes_that_music21_hears(data):
    for path in sorted(data.glob("musicxml-test-files/*l")):
        if path.name[:3] in ("45a", "45c"):  # these hold only rests
            with pytest.raises(InputError, match="no notes"):
                read(path.read_bytes())
            continue
        with warnings.catch_warnings(action="ignore"):
            theirs = music21.converter.parse(path, forceSource=True).toSoundingPitch().stripTies()
        if path.name.startswith("45b"):
            theirs = theirs.expandRepeats()
        expected = [
            (pitch.midi, round(24 * float(sounded.quarterLength)))
            for sounded in theirs.flatten().notes
            if not isinstance(sounded, music21.harmony.Harmony)
            for pitch in sounded.pitches
        ]
        ours = (read_mxl if path.suffix == ".mxl" else read_musicxml)(path.read_bytes())
        found = [(p, round(end - start)) for t in ours.tracks for start, end, p, _ in t.notes]
        assert sorted(found) == sorted(expected), path.name
        assert read(path.read_bytes()).melody


def test_all_of_openewld_has_melody_and_chords_and_none_is_reserved(data):
    songs = list(openewld.read(data / "openewld"))
    assert len({name for name, _, _ in songs}) == len(list(data.glob("openewld/dataset/*/*/*.mxl")))
    assert all(song.melody and song.chords for _, _, song in songs)
    assert openewld.openewld_split("Guilty.mxl") != "reserved"
    assert openewld.openewld_split("Example.mxl") == "reserved"
