import pytest
from hypothesis import given
from hypothesis import strategies as st

from topline.errors import InputError
from topline.music.chord import QUALITIES, Chord, chord_symbol, parse_chord
from topline.music.form import format_form, name_parts, parse_form
from topline.music.key import Key, parse_key
from topline.music.pitch import parse_range
from topline.music.progression import chord_spans, parse_progression, parse_progressions
from topline.music.song import Section

keys = st.builds(Key, st.integers(-7, 7), st.booleans())
chords = st.builds(Chord, st.integers(0, 11), st.sampled_from(list(QUALITIES)), st.integers(0, 11))


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("a minor", "A minor"),
        ("Am", "A minor"),
        ("AM", "A major"),
        ("F♯m", "F# minor"),
        ("Bb", "Bb major"),
        ("bb", "Bb major"),
        ("bm", "B minor"),
        (" E-flat Major\n", "Eb major"),
        ("f sharp MIN", "F# minor"),
        ("D#", "Eb major"),
        ("C\u00a0major", "C major"),
    ],
)
def test_keys_are_read_as_people_write_them(typed, key):
    assert str(parse_key(typed)) == key


@pytest.mark.parametrize(
    ("typed", "symbol"),
    [
        ("CM7", "Cmaj7"),
        ("CΔ", "Cmaj7"),
        ("CMaj7", "Cmaj7"),
        ("Cm7", "Cm7"),
        ("CMin7", "Cm7"),
        ("C-7", "Cm7"),
        ("Cm(maj7)", "CmMaj7"),
        ("G/B", "G/B"),
        ("E/G#", "E/G#"),
        ("F♯m7♭5", "F#m7b5"),
        ("Bø", "Bm7b5"),
        ("B°", "Bdim"),
        ("Bo7", "Bdim7"),
        ("C+", "Caug"),
        ("Gsus", "Gsus4"),
        ("G7sus", "G7sus4"),
        ("C6/9", "C69"),
        ("C(add9)", "Cadd9"),
        ("G7(b9)", "G7b9"),
        ("am", "Am"),
        ("A#", "Bb"),
    ],
)
def test_chords_are_read_as_people_write_them(typed, symbol):
    assert chord_symbol(parse_chord(typed), parse_key("C")) == symbol


@given(chords, keys)
def test_every_chord_reads_back_from_its_symbol_in_every_key(chord, key):
    assert parse_chord(chord_symbol(chord, key)) == chord
    assert parse_key(str(key)) == key


@pytest.mark.parametrize(
    "typed",
    [
        "C G Am F",
        "C, G, Am, F",
        "C | G | Am | F",
        "|C|G|Am|F|",
        "C - G - Am - F",
        "C-G-Am-F",
        "C\nG\nAm\nF",
    ],
)
def test_progressions_may_be_separated_in_any_usual_way(typed):
    assert [bar[0] for bar in parse_progression(typed)] == list(
        map(parse_chord, ["C", "G", "Am", "F"])
    )


def test_chords_share_a_bar_by_beats():
    spans = chord_spans(parse_progression("C G | F . . G | N.C. | Am | %"), parse_key("C"))
    assert [(s.symbol, s.start // 24, s.duration // 24) for s in spans] == [
        ("C", 0, 2), ("G", 2, 2), ("F", 4, 3), ("G", 7, 1), ("Am", 12, 8),
    ]  # fmt: skip


def test_parts_may_have_their_own_chords():
    found = parse_progressions("Am F; Pre Chorus: Dm; chorus = C G")
    assert {part: len(bars) for part, bars in found.items()} == {
        None: 2,
        "pre-chorus": 1,
        "chorus": 2,
    }


@pytest.mark.parametrize(
    "typed",
    [
        "verse:8 pre-chorus:4 chorus:8 chorus:8",
        "Verse, Pre Chorus, Chorus x2",
        "VERSE: 8 | prechorus: 4 | chorus (8 bars) ×2",
        "verse - pre_chorus - chorus - refrain",
    ],
)
def test_forms_are_read_as_people_write_them(typed):
    assert format_form(parse_form(typed)) == "verse:8 pre-chorus:4 chorus:8 chorus:8"


@pytest.mark.parametrize(
    ("typed", "pitches"),
    [
        ("C4-C5", (60, 72)),
        ("bb3 – f#5", (58, 78)),
        ("60 to 72", (60, 72)),
        ("Mezzo-soprano", (57, 77)),
    ],
)
def test_ranges_are_read_as_people_write_them(typed, pitches):
    assert parse_range(typed) == pitches


@pytest.mark.parametrize(
    ("parse", "typed", "message"),
    [
        (parse_key, "H minor", "key: 'H minor'"),
        (parse_key, "D dorian", "key: 'D dorian'"),
        (parse_progression, "C Gx F", "chords: 'Gx'"),
        (parse_progression, "C D E F G | C", "more than four"),
        (parse_progression, " ", "from 1 to 512"),
        (parse_progressions, "verse: C; verse: G", "given twice"),
        (parse_form, "verse:8 drop:4", "form: cannot read 'drop:4'"),
        (parse_form, "verse 2", "form: cannot read"),  # the second verse, or two bars?
        (parse_form, "verse:8.5", "form: cannot read"),
        (parse_form, "verse:0", "empty"),
        (parse_form, "intro outro", "nothing to sing"),
        (parse_form, "verse:8 x999999999", "512 bars"),
        (parse_range, "C5-C4", "low note first"),
        (parse_range, "0-127", "piano"),
    ],
)
def test_what_cannot_be_read_is_named(parse, typed, message):
    with pytest.raises(InputError, match=message):
        parse(typed)


@given(st.text(max_size=30))
def test_any_text_is_read_or_refused_in_one_line(typed):
    for parse in (parse_key, parse_progressions, parse_form, parse_range):
        try:
            outcome = repr(parse(typed))
        except InputError as error:
            outcome = str(error)
        assert "\n" not in outcome


def test_parts_are_named_from_the_pattern_of_labels():
    named = name_parts([Section("verse", label, 8) for label in "AABCABCDCC"])
    assert {s.label: s.part for s in named} == {
        "A": "verse", "B": "pre-chorus", "C": "chorus", "D": "bridge",
    }  # fmt: skip
