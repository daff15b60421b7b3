import json
import subprocess
import sys

import numpy as np
import pytest
import symusic
import torch
from msgspec import UNSET
from msgspec.structs import replace

from tests.export.songs import pop_song, random_song
from topline.cli.evaluation.clashes import CLASH, tally
from topline.melody.accompanying import accompany
from topline.melody.band.arranger import AS_LEARNT, Arranger
from topline.melody.band.card import shipped_band
from topline.melody.band.course import Repertoire
from topline.melody.band.network import Network
from topline.melody.band.recipe import trained
from topline.music.arrange.stored import unarranged_bars
from topline.music.chord import parse_chord
from topline.music.request import Arrange
from topline.music.song import BAR, Note, single_line, song_from_json, song_to_json

FORM = "intro:2 verse:8 chorus:4 x2"


def arranged(*songs, seed=None):
    return accompany([(Arrange(seed=seed), song) for song in songs])


def by_bar(song, bar):
    """Pitches and starts only: a note that rang into a rewritten bar is shortened."""
    tracks = song.band.tracks
    return [[(n.pitch, n.start % BAR) for n in own if n.start // BAR == bar] for own in tracks]


def changed_bars(song, other):
    return {bar for bar in range(song.bars) if by_bar(song, bar) != by_bar(other, bar)}


@pytest.fixture(scope="module")
def song():
    return arranged(pop_song(FORM, tempo=80), seed=1)[0]


def test_a_seed_gives_one_band_whatever_shares_its_batch(song):
    others = [random_song(seed) for seed in range(50)]
    assert arranged(*others, replace(song, band=UNSET), *others[:3], seed=1)[50] == song
    assert len(changed_bars(song, arranged(song, seed=2)[0])) > 12


@pytest.mark.parametrize(("meter", "grid"), [("4/4", 6), ("4/4", 1), ("2/4", 4), ("2/2", 6)])
def test_any_song_gets_a_band_that_fits_it_and_rests_without_chords(meter, grid):
    for song in arranged(*(random_song(seed, meter, grid) for seed in range(12))):
        assert not unarranged_bars(song)
        assert single_line(song.band.bass) == song.band.bass
        # A chord off the grid is heard from the nearest sixteenth.
        harmonised = {tick for span in song.chords for tick in range(span.start - 3, span.end + 3)}
        for note in (note for notes in song.band.tracks for note in notes):
            assert note.end <= song.ticks
            assert harmonised.issuperset(range(note.start, note.end))


def test_the_band_follows_chords_that_are_rare_in_pop():
    song = pop_song("verse:8", "Ebm F#7/A# Bdim Daug", melody=[], key="D major", tempo=80)
    bands = [arranged(song, seed=seed)[0].band for seed in range(4)]
    chords = [parse_chord(span.symbol) for span in song.chords]
    keys = [n.pitch % 12 in chords[n.start // BAR].tones for band in bands for n in band.keys]
    roots = [n for band in bands for n in band.bass if n.start % BAR == 0]
    assert np.mean(keys) > 0.85
    assert sum(n.pitch % 12 == chords[n.start // BAR].bass for n in roots) > 0.75 * 32


def test_the_band_avoids_the_melody_that_it_is_given():
    def sung(pitch):
        melody = [Note(pitch, start, 48) for start in range(0, 32 * BAR, 48)]
        return pop_song("verse:8 chorus:8 bridge:8 pre-chorus:8", "C", melody=melody, tempo=80)

    def clashes(written_for):
        songs = [arranged(written_for, seed=seed)[0] for seed in range(3)]
        heard = (replace(song, melody=sung(77).melody) for song in songs)
        return sum(tally(song).with_melody[:, CLASH].sum() for song in heard)

    assert clashes(sung(77)) < 0.9 * clashes(sung(79))


def test_after_an_edit_only_its_bar_is_arranged_anew(song):
    melody = [Note(61, n.start, n.duration) if n.start // BAR == 5 else n for n in song.melody]
    [mended] = arranged(replace(song, melody=melody))
    assert changed_bars(song, mended) == {5}
    assert not unarranged_bars(mended)
    assert arranged(mended) == [mended]


def test_a_repeated_section_is_played_alike():
    [song] = arranged(pop_song(FORM, melody=[]))
    assert [by_bar(song, bar) for bar in range(10, 13)] == [by_bar(song, b) for b in range(14, 17)]


def shipped_network():
    card, weights = shipped_band()
    network = Network(**card.sizes)
    network.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    return network.eval()


def test_training_reads_the_notes_as_the_sampler_wrote_them(song):
    """A cue that differed between the two would surprise the network that chose these notes."""
    nats = Repertoire([song], apart=False).nats_a_note(shipped_network())
    assert nats < min(shipped_band()[0].training["validation_by_epoch"])


def test_a_band_can_be_trained_and_then_played(song):
    network, exams = trained([song] * 3, [song], epochs=4)
    assert exams[-1] < 0.8 * exams[0]
    [again] = Arranger(network.arrays(), "small", AS_LEARNT).arrange([(song, 2)])
    assert (again.band.model, bool(again.band.keys)) == ("small", True)


def test_apart_a_track_is_told_nothing_of_the_melody_or_the_others(song):
    other = replace(
        song, melody=song.melody[::3], band=replace(song.band, bass=song.band.bass[::2])
    )
    keys, network = np.arange(1, 12, 3), shipped_network()
    for apart in (True, False):
        nats = [Repertoire([own], apart).nats(network, keys) for own in (song, other)]
        assert torch.equal(*nats) == apart


def test_the_commands_keep_the_band_in_step_with_the_song(cli, tmp_path):
    def run(command, *arguments):
        status, _, errors = cli(command, *arguments, "-o", tmp_path / f"{command}.json")
        assert (status, errors) == (0, "")
        return song_from_json((tmp_path / f"{command}.json").read_bytes())

    options, path = ("--seed", 5, "--form", "verse:4 chorus:4"), tmp_path / "compose.json"
    assert not run("compose", *options).band
    later, song = run("arrange", path), run("compose", *options, "--style", "learned")
    assert (later.style, later.band) == ("learned", song.band)
    rewritten = run("rewrite", path, "--bars", "3-4", "--seed", 1)
    assert {2, 3} >= changed_bars(song, rewritten) != set()
    for result in (rewritten, run("harmonize", path), run("continue", path, "--form", "bridge:2")):
        assert not unarranged_bars(result)
    assert not run("rewrite", path, "--style", "rock").band


def test_midi_holds_the_band_and_reads_back_as_the_same_melody(cli, tmp_path, song):
    paths = [tmp_path / name for name in ("song.json", "song.mid", "back.json")]
    paths[0].write_bytes(song_to_json(song))
    assert cli("convert", paths[0], "-o", paths[1]) == (0, "", "")
    names = [track.name for track in symusic.Score(paths[1]).tracks]
    assert names == ["Melody", "Keys", "Bass", "Counter", "Drums"]
    cli("convert", paths[1], "-o", paths[2])
    assert song_from_json(paths[2].read_bytes()).melody == song.melody


def test_converting_an_edited_file_says_that_its_band_is_outdated(cli, tmp_path, song):
    (tmp_path / "song.json").write_bytes(song_to_json(replace(song, melody=song.melody[1:])))
    status, _, errors = cli("convert", tmp_path / "song.json", "-o", tmp_path / "song.mid")
    assert (status, "topline arrange" in errors) == (0, True)


@pytest.mark.parametrize(
    ("fields", "cause"), [({"meter": "3/4"}, "4/4"), ({"chords": []}, "chords")]
)
def test_a_song_that_cannot_be_arranged_is_refused_by_name(cli, tmp_path, fields, cause):
    document = json.loads(song_to_json(pop_song("verse:2", meter=fields.get("meter", "4/4"))))
    (tmp_path / "song.json").write_text(json.dumps(document | fields))
    status, _, errors = cli("arrange", tmp_path / "song.json", "-o", tmp_path / "out.json")
    assert (status, cause in errors) == (2, True)


def test_only_arranging_loads_the_band_and_nothing_loads_torch(song):
    program = """
import sys
from topline.cli.writer import write_songs
from topline.export import export
from topline.music.request import Arrange, Compose
from topline.music.song import song_from_json
song = song_from_json(sys.stdin.read())
export(song, "mid"), next(write_songs([(Compose(form="verse:2"), None)]))
print("topline.melody.band" in sys.modules)
next(write_songs([(Arrange(seed=2), song)]))
print("topline.melody.band" in sys.modules, "torch" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", program], input=song_to_json(song))
    assert output.split() == [b"False", b"True", b"False"]
