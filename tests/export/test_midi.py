import io

import mido
import pretty_midi
import pytest
from msgspec.structs import replace

from tests.export.songs import METERS, pop_song, random_song
from topline.export import export
from topline.music.arrange import arrange
from topline.music.song import BAR, ChordSpan


def conductor(song, *kinds):
    """The first track's events of some kinds, each with its song tick."""
    file = mido.MidiFile(file=io.BytesIO(export(song, "mid")), charset="utf-8")
    assert (file.type, file.ticks_per_beat) == (1, 480)
    now, events = 0, []
    for event in file.tracks[0]:
        now += event.time
        if event.type in kinds:
            events.append((now / 20, event))
    return events


@pytest.mark.parametrize(("seed", "meter"), list(enumerate(METERS)))
def test_pretty_midi_reads_back_every_note_on_the_grid(seed, meter):
    song = random_song(seed, meter, grid=(1, 4, 6)[seed % 3])
    midi = pretty_midi.PrettyMIDI(io.BytesIO(export(song, "mid")))
    tracks = [track for track in arrange(song) if track.notes]
    for read, track in zip(midi.instruments, tracks, strict=True):
        assert (read.name, read.program, read.is_drum) == (track.name, track.program, track.is_drum)
        assert sorted(
            (midi.time_to_tick(n.start), midi.time_to_tick(n.end), n.pitch, n.velocity)
            for n in read.notes
        ) == sorted((20 * n.start, 20 * n.end, n.pitch, n.velocity) for n in track.notes)
    (signature,) = midi.time_signature_changes
    assert f"{signature.numerator}/{signature.denominator}" == meter


@pytest.mark.parametrize("tempo", [30, 96.5, 300])
def test_the_tempo_is_kept(tempo):
    ((_, event),) = conductor(pop_song(tempo=tempo), "set_tempo")
    assert mido.tempo2bpm(event.tempo) == pytest.approx(tempo, abs=0.001)


def test_sections_are_marked_and_keys_change_with_them():
    song = pop_song("verse:2 chorus:2 outro:1", key="F# minor")
    verse, chorus, outro = song.sections
    song = replace(song, sections=[verse, replace(chorus, key="Bb major"), outro])
    markers = [(at, event.text) for at, event in conductor(song, "marker")]
    assert markers == [(0, "verse A"), (2 * BAR, "chorus B"), (4 * BAR, "outro o")]
    keys = [(at, event.key) for at, event in conductor(song, "key_signature")]
    assert keys == [(0, "F#m"), (2 * BAR, "Bb"), (4 * BAR, "F#m")]


def test_chords_their_gaps_and_the_songs_length_can_be_recovered():
    chords = [ChordSpan("Am7", 0, 48), ChordSpan("G/B", 48, 24), ChordSpan("F", 96, 96)]
    song = replace(pop_song("verse:512", melody=[]), chords=chords)
    assert [(at, event.text) for at, event in conductor(song, "text")] == [
        (0, "chord: Am7"),
        (48, "chord: G/B"),
        (72, "chord: N.C."),
        (96, "chord: F"),
        (192, "chord: N.C."),
    ]
    assert conductor(song, "end_of_track")[0][0] == song.ticks


@pytest.mark.parametrize(
    ("title", "read"),
    [("月亮 🎵 Ça", "月亮 🎵 Ça"), ("歌" * 200, "歌" * 200), ("a\0b\ud800", "a b")],
)
def test_any_title_is_written_in_utf_8(title, read):
    assert conductor(pop_song(title=title), "track_name")[0][1].name == read
