import random
import struct

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.ingest.tunes import (
    BACKING,
    CHART,
    MELODY,
    band,
    events,
    meta,
    midi,
    music_of,
    notes_of,
    placed,
    raw_midi,
    read,
)
from topline.errors import InputError
from topline.ingest.readers.midi import read_midi

TUNE, PIANO = events(MELODY), events(BACKING, 1)
SCALE = [60, 62, 64, 65, 67, 69, 71, 72]


def loose(notes, seed):
    chance = random.Random(seed)
    return [
        (pitch, max(start + chance.uniform(-1, 1), 0), length + chance.uniform(-1, 1))
        for pitch, start, length in notes
    ]


def riff(content):
    return (
        b"RIFF"
        + struct.pack("<I", len(content) + 12)
        + b"RMIDdata"
        + struct.pack("<I", len(content))
        + content
    )


SAVED_AS = {
    "type 0": lambda: midi(TUNE + PIANO, kind=0),
    "one channel": lambda: midi(TUNE + events(BACKING), kind=0),
    "melody last": lambda: midi([], PIANO, TUNE),
    "a track for each voice": lambda: midi(TUNE, *(events(BACKING[v::4], 1) for v in range(4))),
    **{
        f"resolution {r}": lambda r=r: midi(TUNE, PIANO, resolution=r)
        for r in (96, 100, 220, 32767)
    },
    "velocity 0 as note-off": lambda: midi(events(MELODY, off="note_on"), PIANO),
    "program changes": lambda: midi(
        [*TUNE, (768, mido.Message("program_change", program=9))], PIANO
    ),
    "impossible key": lambda: midi([*TUNE, (0, mido.UnknownMetaMessage(0x59, (15, 9)))], PIANO),
    "default key": lambda: midi(meta("key_signature", key="C"), TUNE, PIANO),
    "unknown chunk": lambda: band()[:14] + b"XFIH\0\0\0\4MTrk" + band()[14:] + b"\x1a\x1a",
    "riff": lambda: riff(band()),
    "drums": lambda: midi(events([(80, t, 6) for t in range(0, 3072, 12)], 9), TUNE, PIANO),
    "overlapping": lambda: midi(events([(p, s, n + 1.5) for p, s, n in MELODY]), PIANO),
    "detached": lambda: midi(events([(p, s, n * 0.85) for p, s, n in MELODY]), PIANO),
    **{
        f"loose {n}": lambda n=n: midi(events(loose(MELODY, n)), events(loose(BACKING, n), 1))
        for n in range(3)
    },
}


def test_a_plain_file_gives_its_melody_chords_key_and_form():
    song = read(band())
    assert notes_of(song) == MELODY
    assert [next(c.symbol for c in song.chords if c.end > 96 * bar) for bar in range(32)] == CHART
    assert song.key == "G major"
    bars = [section for section in song.sections for _ in range(section.bars)]
    assert [section.part == "chorus" for section in bars] == ([False] * 8 + [True] * 8) * 2
    assert bars[:16] == bars[16:]
    assert bars[0].part == "verse"
    assert set(song.origin["inferred"]) == {"melody", "chords", "key", "sections"}


@pytest.mark.parametrize("way", SAVED_AS)
def test_the_same_tune_gives_the_same_song(way):
    assert music_of(read(SAVED_AS[way]())) == music_of(read(band()))


def test_the_longest_tempo_wins_on_whichever_track():
    tempos = meta("set_tempo", tempo=1_000_000) + meta("set_tempo", 96, tempo=625_000)
    song = read(midi(TUNE, PIANO + tempos))
    assert (song.tempo, notes_of(song)) == (96, MELODY)
    assert any("tempo changes" in remark for remark in song.origin["remarks"])


@pytest.mark.parametrize(
    ("title", "name", "charset"),
    [
        ("月亮代表我的心", "主旋律", "gbk"),
        ("上を向いて歩こう", "メロディ", "shift_jis"),
        ("Café d'été", "Mélodie", "latin-1"),
        ("Калинка", "Мелодия", "utf-8"),
    ],
)
def test_a_track_named_as_the_melody_wins_in_any_encoding(title, name, charset):
    bass = BACKING[::4]
    named = meta("track_name", name=name) + events(bass, 1)
    song = read(midi(meta("track_name", name=title), TUNE, named, charset=charset))
    assert (song.title, notes_of(song)) == (title, bass)
    assert "melody" not in song.origin["inferred"]


def test_markers_chord_tracks_and_signatures_win_over_what_is_heard():
    conductor = meta("key_signature", key="Bm")
    for bar, text in ((0, "Chorus 1"), (12, "VERSE"), (18, "Chorus 2"), (30, "Ending")):
        conductor += meta("marker", 96 * bar, text=text)
    chords = meta("track_name", name="Chords") + events([(p, 0, 3072) for p in (48, 57, 64)], 1)
    song = read(midi(conductor, TUNE, chords))
    assert (song.key, [chord.symbol for chord in song.chords]) == ("B minor", ["Am/C"])
    assert [(s.part, s.bars) for s in song.sections] == [
        ("chorus", 12), ("verse", 6), ("chorus", 12), ("outro", 2)
    ]  # fmt: skip
    assert song.sections[0].label == song.sections[2].label
    assert song.origin["inferred"] == {}


def test_a_change_of_key_is_found():
    def again(notes):
        return notes + [(pitch + 2, start + 3072, length) for pitch, start, length in notes]

    song = read(midi(events(again(MELODY)), events(again(BACKING), 1)))
    assert [str(song.key_of(s)) for s in song.sections] == ["G major"] * 4 + ["A major"] * 4
    assert [s.label for s in song.sections] == list("ABAB") * 2


@pytest.mark.parametrize("as_short_bar", [True, False])
def test_a_pickup_gets_a_one_bar_intro(as_short_bar):
    first = 24 if as_short_bar else 96
    meters = meta("time_signature", numerator=first // 24) + meta("time_signature", first)
    tune = [(62, first - 24, 24), *((p, start + first, n) for p, start, n in MELODY)]
    song = read(midi(meters, events(tune)))
    assert notes_of(song)[:2] == [(62, 72, 24), (67, 96, 24)]
    assert (song.sections[0].part, song.sections[0].bars, song.bars) == ("intro", 1, 33)


@pytest.mark.parametrize(("count", "unit"), [(3, 4), (6, 8)])
def test_other_metres_stay_as_they_are(count, unit):
    tune = placed([(pitch, 36) for pitch in SCALE])
    song = read(midi(meta("time_signature", numerator=count, denominator=unit) + events(tune)))
    assert (song.meter, song.bars, notes_of(song)) == (f"{count}/{unit}", 4, tune)


def test_music_beside_the_files_beats_is_moved_onto_them():
    late = [[(p, start + 9.4, n) for p, start, n in part] for part in (MELODY, BACKING)]
    song = read(midi(events(late[0]), events(late[1], 1)))
    assert [(p, start - 96, n) for p, start, n in notes_of(song)] == MELODY


@pytest.mark.parametrize(
    "track",
    [
        "00903c40 183c00 00f0037e7ff7 003e40 183e00 004040 184000",  # running status over a sysex
        "00903c40 18803c00 00f7017e 00903e40 18803e00 00904040 18804000",  # an escape event
        "00903c40 18903e40 18904040 18ff0100",  # never closed
        "00903cff 18803c00 00903e40 18803e00 00904040 18804000",  # a velocity over 127
    ],
)
def test_notes_that_libraries_lose_are_kept(track):
    assert notes_of(read(raw_midi(track))) == [(60, 0, 24), (62, 24, 24), (64, 48, 24)]


def test_every_unclosed_note_of_one_pitch_is_kept_and_reported():
    song = read(raw_midi("18903c40" * 40))
    assert len(song.melody) == 40
    assert "40 notes had no end, and got one" in song.origin["remarks"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"ID3\3 an MP3", "not MIDI"),
        (band()[:-40], "ends inside track 2"),
        (raw_midi("00903c40 18803c00", resolution=0xE728), "SMPTE"),
        (raw_midi("00993c40 18893c00"), "only drums"),
        (raw_midi("003c40"), "broken event"),
        (raw_midi("00903c40 8fff7f803c00"), "limit of 512 bars"),
        (raw_midi("ffffff7f903c40" * 20), "damaged|limit"),
        (raw_midi("00903c40003c00" * 50_001), "limit of 50,000 notes"),
        (b"MThd" + bytes(3 << 20), "limit of 2 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@given(st.lists(st.tuples(st.integers(4, 400), st.integers(0, 255)), min_size=1, max_size=6))
def test_damage_gives_a_song_or_a_refusal_and_never_a_crash(changes):
    conductor = meta("time_signature") + meta("key_signature", key="G") + meta("set_tempo")
    content = bytearray(midi(conductor, events(MELODY[:24]), events(BACKING[:24], 1)))
    for place, value in changes:
        content[place] = value
    try:
        song = read(bytes(content))
    except InputError as error:
        refusal = error.message
    else:
        refusal = None
    assert refusal or all(0 <= note.start < note.end <= song.ticks for note in song.melody)


def test_each_conformance_file_gives_its_notes_or_the_cause(data):
    refusals = {
        "2-tracks-type-2": "type 2",
        "empty-file": "empty",
        "not-a-midi-file": "not MIDI",
        "all-gs-sounds": "512 bars",
        "all-xg-sounds": "512 bars",
        "all-gm-percussion": "only drums",
        "gm2-doggy-78-00-38-4c": "only drums",
        "xg-doggy-7e-00-00-54": "only drums",
    }
    scales = 0
    for path in sorted(data.glob("midi-test-files/*.mid")):
        name, content = path.stem.removeprefix("test-"), path.read_bytes()
        if name in refusals or not read_midi(content).tracks:
            with pytest.raises(InputError, match=refusals.get(name, "no notes")):
                read(content)
        elif b"hear a C-Major scale" in content and name != "note-on-velocity":  # which does not
            assert [note.pitch for note in read(content).melody] == SCALE, name
            scales += 1
        else:
            struck = [m for m in mido.MidiFile(path) if m.type == "note_on" and m.velocity]
            kept = [int(p) for track in read_midi(content).tracks for p in track.notes[:, 2]]
            song = read(content)
            drums = [r for r in song.origin.get("remarks", ()) if "drum" in r]
            assert len(kept) + sum(int(r.split()[0]) for r in drums) == len(struck), name
            assert {note.pitch for note in song.melody} <= {message.note for message in struck}
    assert scales == 9
