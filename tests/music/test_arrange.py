from itertools import pairwise, product
from statistics import mean

import pytest
from msgspec.structs import replace

from tests.export.songs import EVERY_METER, METERS, pop_song, random_song, triples
from topline.errors import InputError
from topline.music.arrange import STYLES, arrange, parse_style
from topline.music.arrange.rhythm import beats
from topline.music.arrange.styles import Drum
from topline.music.chord import parse_chord
from topline.music.song import BAR, BEAT, ChordSpan, Note, merged_chords

BANDS = [style for style in STYLES if style != "plain"]


def played(song):
    return {track.name: track.notes for track in arrange(song)}


def within(notes, start, end):
    return [note for note in notes if start <= note.start < end]


def random_songs(style):
    cases = [*product(EVERY_METER, [6]), *product(METERS, [1, 3, 4, 12])]
    return [random_song(seed, *case, style) for seed, case in enumerate(cases)]


@pytest.mark.parametrize("style", STYLES)
def test_the_melody_comes_first_unchanged_and_every_note_is_playable(style):
    for song in random_songs(style):
        tracks = arrange(song)
        assert tracks == arrange(song)
        assert (tracks[0].name, triples(tracks[0].notes)) == ("Melody", triples(song.melody))
        for track in tracks:
            free = {}
            assert all(a.start <= b.start for a, b in pairwise(track.notes))
            for note in track.notes:
                assert free.get(note.pitch, 0) <= note.start < note.end <= song.ticks
                assert 0 < note.velocity < 128
                free[note.pitch] = note.end


@pytest.mark.parametrize("style", STYLES)
def test_keys_and_bass_play_each_chord_and_rest_in_the_gaps(style):
    for song in random_songs(style):
        band = played(replace(song, melody=[]))
        keys, bass, counted = band.get("Keys", []), band.get("Bass", []), 0
        for span in merged_chords(song.chords):
            chord = parse_chord(span.symbol)
            upper, lower = within(keys, span.start, span.end), within(bass, span.start, span.end)
            assert {note.pitch % 12 for note in upper} <= set(chord.tones)
            assert sum(note.start == span.start for note in upper) >= 3
            assert (lower[0].start, lower[0].pitch % 12) == (span.start, chord.bass)
            assert all(note.end <= span.end for note in upper + lower)
            counted += len(upper + lower)
        assert counted == len(keys + bass)


@pytest.mark.parametrize("style", STYLES)
def test_keys_never_hold_a_semitone_against_a_long_melody_note(style):
    for song in random_songs(style):
        long = [note for note in song.melody if note.duration >= BEAT]
        for key, sung in product(played(song).get("Keys", []), long):
            if key.start < sung.end and sung.start < key.end:
                assert (key.pitch - sung.pitch) % 12 not in (1, 11)


def test_the_third_waits_for_a_suspension_to_resolve():
    melody = [Note(77, 0, 48), Note(76, 48, 48)]
    keys = played(pop_song("verse:1", "C", melody=melody, style="plain"))["Keys"]
    assert {note.pitch % 12: note.start for note in keys} == {0: 0, 7: 0, 4: 48}


def test_keys_move_by_small_steps():
    song = pop_song("verse:16", "C F Dm G Em Am F G", melody=[], style="plain")
    keys = played(song)["Keys"]
    chords = [sorted(n.pitch for n in within(keys, at, at + 1)) for at in range(0, song.ticks, BAR)]
    moves = [abs(a - b) for x, y in pairwise(chords) for a, b in zip(x, y, strict=True)]
    assert mean(moves) < 2
    assert max(moves) <= 5


@pytest.mark.parametrize("shift", [0, -7, -24])
def test_keys_stay_out_of_the_melodys_register(shift):
    song = pop_song("verse:12")
    song = replace(song, melody=[replace(n, pitch=n.pitch + shift) for n in song.melody])
    keys = played(song)["Keys"]
    for start in range(0, song.ticks, BAR):
        sung = [note.pitch for note in within(song.melody, start, start + BAR)]
        assert not [
            n for n in within(keys, start, start + BAR) if min(sung) <= n.pitch <= max(sung)
        ]


@pytest.mark.parametrize("style", BANDS)
def test_the_band_builds_from_verse_to_chorus(style):
    song = pop_song(style=style)
    band = [note for track in arrange(song)[1:] for note in track.notes]
    _, verse, rise, chorus, _ = (within(band, start, end) for _, start, end in song.spans())
    assert len(verse) < len(rise) < len(chorus)
    force = [mean(note.velocity for note in notes) for notes in (verse, rise, chorus)]
    assert force[0] + 8 < force[2]
    assert force[1] < force[2]
    downbeats = [n.velocity for n in played(song)["Bass"] if n in rise and n.start % BAR == 0]
    assert all(a < b for a, b in pairwise(downbeats))


@pytest.mark.parametrize("style", BANDS)
def test_a_fill_leads_to_a_crash_on_the_chorus(style):
    drums, chorus = played(pop_song(style=style))["Drums"], 10 * BAR
    fill = [note for note in within(drums, chorus - 48, chorus) if note.pitch != Drum.KICK]
    assert [note.start for note in fill] == list(range(chorus - 48, chorus, 6))
    assert fill[0].velocity < fill[-1].velocity
    assert Drum.CRASH in {note.pitch for note in within(drums, chorus, chorus + 1)}


@pytest.mark.parametrize(("style", "meter"), list(product(STYLES, ["4/4", "3/4", "6/8"])))
def test_the_song_ends_on_one_held_chord(style, meter):
    song = pop_song(style=style, meter=meter)
    last = song.ticks - song.bar_ticks
    for track in arrange(song)[1:]:
        final = within(track.notes, last, song.ticks)
        assert {(note.start, note.end) for note in final} == {(last, song.ticks)}


def test_the_band_stops_with_the_last_chord_when_empty_bars_follow():
    song = pop_song("verse:4 outro:4")
    band = played(replace(song, chords=song.chords[:5]))
    assert max(note.start for notes in band.values() for note in notes) == 4 * BAR


def test_a_song_without_chords_keeps_its_drums():
    assert list(played(replace(pop_song(), chords=[]))) == ["Melody", "Drums"]


def test_plain_is_block_chords_and_bass():
    band = played(pop_song(style="plain", melody=[]))
    assert list(band) == ["Melody", "Keys", "Bass"]
    assert {(n.start % BAR, n.duration) for n in band["Keys"] + band["Bass"]} == {(0, BAR)}


def test_a_slash_bass_is_not_left_for_the_fifth():
    song = replace(pop_song("chorus:4"), chords=[ChordSpan("G/B", 0, 4 * BAR)])
    assert {note.pitch % 12 for note in played(song)["Bass"]} == {11}


@pytest.mark.parametrize(
    ("meter", "snares", "hats"),
    [("4/4", [24, 72], 8), ("3/4", [24, 48], 6), ("6/8", [36], 6), ("12/8", [36, 108], 12)],
)
def test_the_backbeat_follows_the_metre(meter, snares, hats):
    song = pop_song("chorus:4", meter=meter)
    bar = within(played(song)["Drums"], song.bar_ticks, 2 * song.bar_ticks)
    assert [note.start - song.bar_ticks for note in bar if note.pitch == Drum.SNARE] == snares
    assert sum(note.pitch == Drum.HAT for note in bar) == hats


def test_odd_metres_are_felt_in_twos_and_a_three():
    assert [beat.length for beat in beats("7/8")] == [24, 24, 36]


def test_styles_differ():
    keys = {tuple(triples(played(pop_song(style=style))["Keys"])) for style in STYLES}
    assert len(keys) == len(set(STYLES) - {"learned"}) >= 5


def test_an_unknown_style_names_the_choices():
    assert parse_style(" Rock ") == "rock"
    with pytest.raises(InputError, match="style: 'jazz' is not a style; choose from pop, ballad"):
        arrange(pop_song(style="jazz"))


@pytest.mark.parametrize("style", STYLES)
def test_the_longest_song_has_a_crash_every_eight_bars_where_there_are_drums(style):
    drums = played(pop_song("chorus:512", style=style)).get("Drums", [])
    crashes = [note.start // BAR for note in drums if note.pitch == Drum.CRASH]
    assert crashes == ([*range(0, 512, 8), 511] if style in BANDS else [])


def test_two_short_sections_of_one_part_swell_as_one():
    once, twice = (played(pop_song(f"{f} chorus:4")) for f in ("pre-chorus:8", "pre-chorus:4 x2"))
    assert once == twice
