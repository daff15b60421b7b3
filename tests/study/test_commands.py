import json

import pytest

from benchmarks.study_crowd import tune
from tests.study.host import PROLIFIC, prolific, small
from topline.export import export


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A study file beside two folders of MIDI files, one of which is broken."""
    for system in ("Human", "Alpha"):
        (tmp_path / "work" / system).mkdir(parents=True)
        for song in range(7):
            midi = export(tune(f"{system} {song}"), "mid")
            (tmp_path / "work" / system / f"song {song}.MID").write_bytes(midi)
    (tmp_path / "work" / "Alpha" / "broken.mid").write_bytes(b"not music")
    (tmp_path / "work" / "study.toml").write_text(small(extra=PROLIFIC))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_from_folders_of_midi_files_to_a_link_a_report_and_tables(cli, desk, host):
    status, out, errors = cli("study", "create", "work/study.toml")
    assert (status, errors.split(":")[0]) == (0, "Left out Alpha/broken.mid")
    assert "only 7 distinct songs" in out
    study = cli("study", "list")[1].split()[0]
    [summary] = host.http.get("/v1/studies").json()
    host.study = summary["id"]
    assert host.arrive(prolific("ann")).status_code == 409
    out = cli("study", "open", study, "--url", "https://example.org/")[1]
    assert f"https://example.org/study/{host.study}?PROLIFIC_PID={{{{%PROLIFIC_PID%}}}}&" in out

    host.join(prolific("ann")).go_on()
    bob = host.join(prolific("bob"))
    assert cli("study", "close", study)[0] == 0
    assert "closed" in host.arrive(prolific("cy")).text
    assert bob.go_on().screen["code"] == "DONE42"
    assert "answers would be lost" in cli("study", "delete", study)[2]

    assert cli("study", "forget", study, "ann")[0] == 0
    cli("study", "report", study)
    cli("study", "report", study, "-o", "numbers.json")
    assert "Deception rate" in (desk / "report.html").read_text()
    assert json.loads((desk / "numbers.json").read_text())["usable"] == 1
    cli("study", "export", study, "-o", "public")
    cli("study", "export", study, "-o", "private", "--payments")
    assert {path.stem for path in (desk / "public").iterdir()} == {
        "answers",
        "participants",
        "clips",
    }
    assert "bob,of-bob,completed,approve" in (desk / "private" / "payments.csv").read_text()


def test_new_writes_a_file_that_check_prices_and_never_overwrites(cli, desk):
    assert cli("study", "new", "paired")[0] == 0
    outlook = json.loads(cli("study", "check", "paired.toml", "--json")[1])
    assert (outlook["songs"], outlook["warnings"]) == (100, [])
    assert outlook["cost"] == pytest.approx(556 * outlook["minutes"] / 60 * 12 * 1.33, abs=0.01)
    assert "no study yet" in cli("study", "list")[1]
    assert cli("study", "new", "paired") == (2, "", "topline: paired.toml: File exists\n")


def test_what_is_missing_is_named(cli, desk):
    cli("study", "new", "turing")
    assert "topline corpus fetch" in cli("study", "check", "turing.toml")[2]
    (desk / "study.toml").write_text(small())
    assert "beside the study file" in cli("study", "check", "study.toml")[2]
    assert "topline study list" in cli("study", "report", "nothing")[2]
