import csv

import symusic


def test_a_quick_run_compares_the_bands_and_writes_an_example_of_each(cli, data, tmp_path):
    assert cli("experiment", "tracks", "--quick", "--data", data, "-o", tmp_path)[0] == 0
    rows = csv.DictReader((tmp_path / "tracks/results.csv").read_text("utf-8").splitlines())
    rates = {row["row"]: float(row["value"]) for row in rows if row["measure"] == "With the melody"}
    assert 0 < rates["Together"] < rates["Paper's, apart"]
    for stem in ("paper", "apart", "together"):
        tracks = symusic.Score(tmp_path / f"tracks/{stem}.mid").tracks
        assert {"Melody", "Keys", "Bass"} <= {track.name for track in tracks}
