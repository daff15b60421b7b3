import json
import subprocess
import sys

import pretty_midi
import pytest

from tests.songs import song_of
from topline.cli.main import topline
from topline.files import write_whole
from topline.music.song import song_from_json, song_to_json


@pytest.fixture
def tune(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tune.json").write_bytes(song_to_json(song_of()))
    return tmp_path / "tune.json"


def test_compose_writes_midi_that_holds_the_documents_notes(cli, tmp_path):
    options = ["--seed", 7, "--key", "f♯m", "--tempo", "96 bpm", "--form", "Verse, Pre Chorus"]
    for ending in ("json", "MID"):
        assert cli("compose", *options, "-o", tmp_path / "new" / f"song.{ending}")[0] == 0
    song = song_from_json((tmp_path / "new" / "song.json").read_bytes())
    midi = pretty_midi.PrettyMIDI(str(tmp_path / "new" / "song.MID"))
    assert (song.key, song.tempo, song.bars) == ("F# minor", 96, 12)
    assert [(n.pitch, round(n.start * 96 / 60 * 24, 3)) for n in midi.instruments[0].notes] == [
        (note.pitch, note.start) for note in song.melody
    ]


def test_count_writes_the_songs_of_rising_seeds(cli, tmp_path):
    cli("compose", "--seed", 5, "--count", 3, "--form", "verse", "--format", "json", "-o", tmp_path)
    cli("compose", "--seed", 7, "--form", "verse", "-o", tmp_path / "alone.json")
    assert sorted(path.stem for path in tmp_path.glob("song-*")) == ["song-5", "song-6", "song-7"]
    assert (tmp_path / "song-7.json").read_bytes() == (tmp_path / "alone.json").read_bytes()


@pytest.mark.parametrize("model", ["topline", "word-lstm"])
def test_a_batch_shared_among_cores_gives_the_same_songs(cli, tmp_path, monkeypatch, model):
    monkeypatch.setattr("os.cpu_count", lambda: 3)
    options = f"compose --seed 0 --count 150 --form verse --model {model} --format json -o".split()
    songs = []
    for threads in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        cli(*options, tmp_path / threads)
        songs.append({path.name: path.read_bytes() for path in (tmp_path / threads).iterdir()})
    assert len(songs[0]) == 150
    assert songs[0] == songs[1]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("--key H", "key"),
        ("--chords C,Xm", "chords"),
        ("--form verse:513", "form"),
        ("--range C5-C4", "range"),
        ("--tempo 0", "tempo"),
        ("--tempo nan", "tempo"),
        ("--seed -1", "seed"),
        ("--seed 1.5", "seed"),
        ("--density lots", "density"),
        ("--style polka", "style"),
        ("--model nobody", "model"),
        ("--count 2", "out"),
        ("--format json", "format"),
        ("--speed 3", "--speed"),
    ],
)
def test_a_wrong_option_gets_one_line_that_names_it_and_the_old_file_stays(
    cli, tune, arguments, named
):
    out = tune.with_name("old.mid")
    out.write_bytes(b"old")
    status, _, errors = cli("compose", *arguments.split(), "-o", out)
    assert (status, errors.count("\n"), out.read_bytes()) == (2, 1, b"old")
    assert named in errors


def test_a_write_that_fails_leaves_the_old_file_and_no_scraps(tmp_path):
    (tmp_path / "song.mid").write_bytes(b"old")
    with pytest.raises(TypeError):
        write_whole(tmp_path / "song.mid", "not bytes")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("command", ["rewrite", "continue", "harmonize", "convert"])
def test_one_bad_file_does_not_stop_the_rest_and_outputs_keep_their_stems(cli, tune, command):
    tune.with_name("bad.json").write_text("{")
    status, _, errors = cli(
        command, "bad.json", "absent.json", tune, "-o", "out", "--format", "json"
    )
    assert (status, [line.split(": ")[1] for line in errors.splitlines()]) == (
        2,
        ["bad.json", "absent.json"],
    )
    assert [path.name for path in tune.with_name("out").iterdir()] == ["tune.json"]


def test_an_input_is_never_overwritten(cli, tune):
    before = tune.read_bytes()
    status, _, errors = cli("rewrite", tune, "-o", ".", "--format", "json")
    assert (status, "would be lost" in errors, tune.read_bytes()) == (2, True, before)


def test_score_prints_one_line_of_json_for_each_file(cli, tune):
    lines = [json.loads(line) for line in cli("score", "tune.json", tune, "--json")[1].splitlines()]
    assert [list(line) for line in lines] == [["file", "notes", "nats"]] * 2
    assert (lines[0]["file"], lines[0]["notes"]) == ("tune.json", 16)
    assert 16 < lines[0]["nats"] < 160


def test_torch_is_not_imported_by_commands_that_need_no_model_nor_by_the_default_one(tune):
    commands = [
        *(f"{name} --help" for name in topline.list_commands(None)),
        "convert tune.json -o tune.mid",
        "convert tune.mid -o tune.mp3",
        "harmonize tune.json -o chords.json",
        "models",
        "corpus list",
        "study list",
        "compose --form verse:2 -o new.json",
        "rewrite tune.json --bars 2 -o other.json",
        "score tune.json",
        "arrange tune.json -o band.json",
    ]
    program = (
        "import sys; from topline.cli.main import main\n"
        f"for command in {commands}:\n"
        "    assert main(command.split()) == 0 and 'torch' not in sys.modules, command"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
