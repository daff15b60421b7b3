import csv

import numpy as np
import pretty_midi
import pytest
from msgspec.structs import replace

from tests.songs import TUNE, song_of
from topline.cli.experiments.lab import measures
from topline.cli.experiments.lab.estimates import percent, ratio
from topline.cli.experiments.lab.samples import as_written
from topline.cli.services import database
from topline.music.corpus import CorpusSong
from topline.music.guard import CopyIndex
from topline.store.corpora import add_songs


def test_an_interval_covers_the_truth_and_is_as_wide_as_theory_says():
    rng = np.random.default_rng(0)
    estimates = [ratio(rng.normal(5, 2, 100)) for _ in range(100)]
    assert 88 <= sum(low < 5 < high for _, low, high in estimates) <= 99
    assert np.mean([high - low for _, low, high in estimates]) == pytest.approx(0.784, rel=0.05)
    assert percent([1, 3], [10, 30]) == pytest.approx((10, 10, 10))


def test_copying_counts_every_note_of_a_shared_run():
    index = CopyIndex.of([song_of().melody])
    quoting = song_of(pitches=[*(pitch + 3 for pitch in TUNE[:8]), *[40] * 8])
    shares = [
        [estimate.value for estimate in measures.copying(as_written([song]), index).values()]
        for song in (song_of(), quoting, replace(quoting, melody=[]))
    ]
    assert shares == [[100, 100], [50, 0], [0, 0]]


def test_tuning_tells_following_the_chords_from_luck():
    def figures(*pitches):
        song = song_of("verse:2", "C Dm", np.repeat(pitches, 4).tolist())
        return [estimate.value for estimate in measures.tuning(as_written([song])).values()]

    assert figures(60, 62) == [100, 100, 50]
    assert figures(60, 60) == [100, 50, 0]
    assert figures(61, 60) == [50, 0, -25]


def test_sameness_compares_only_windows_under_one_condition():
    one, other = song_of(), song_of(pitches=[pitch + 12 for pitch in TUNE])
    elsewhere = replace(other, sections=song_of("chorus:4").sections)
    assert measures.sameness_across_songs([one, one, elsewhere]).value == 100
    assert measures.sameness_across_songs([one, other]).value == 0
    assert measures.sameness_of_takes([[one, one, other]]).value == pytest.approx(100 / 3)


def test_each_experiment_writes_its_results_and_a_second_run_trains_nothing(cli, tmp_path):
    songs = [song_of(pitches=(TUNE * 2)[turn : turn + 16]) for turn in range(5)]
    with database().write() as connection:
        members = [CorpusSong(str(number), "train", song) for number, song in enumerate(songs)]
        add_songs(connection, "neuralmelody", members)
    names = "range", "context", "safe-zone", "gan"
    status, output, _ = cli("experiment", *names, "--quick", "-o", tmp_path)
    assert (status, "| The copy guard" in output) == (0, True)
    for folder in map(tmp_path.joinpath, names):
        assert (folder / "figure.png").read_bytes().startswith(b"\x89PNG")
        rows = list(csv.DictReader((folder / "results.csv").read_text("utf-8").splitlines()))
        assert rows
        assert all(float(row["low"]) <= float(row["high"]) for row in rows)
        assert pretty_midi.PrettyMIDI(str(next(folder.glob("*.mid")))).instruments

    def weights():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "weights").iterdir()}

    before, results = weights(), (tmp_path / "range/results.csv").read_bytes()
    assert cli("experiment", "Range", "--quick", "-o", tmp_path)[0] == 0
    assert (weights(), (tmp_path / "range/results.csv").read_bytes()) == (before, results)


@pytest.mark.parametrize(("name", "message"), [("rang", "safe-zone"), ("gan", "corpus fetch")])
def test_an_experiment_that_cannot_start_says_why(cli, tmp_path, name, message):
    status, _, errors = cli("experiment", name, "-o", tmp_path)
    assert (status, message in errors) == (2, True)
