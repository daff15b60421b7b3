import json
import os
import zipfile

import pytest

from tests.ingest.tunes import MELODY, band, events, midi, random_tune, read, zipped
from topline.export import export
from topline.ingest import tasks
from topline.ingest.files import read_song
from topline.intake.sources import arrivals_in
from topline.jobs import rows
from topline.jobs.stage import work_batch
from topline.jobs.sweeper import sweep
from topline.store.corpora import corpus_sizes, songs_of
from topline.store.ingestions import progress, remove_corpus, reports, start_ingestion


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my songs").mkdir()
    return tmp_path / "my songs"


def drain(db):
    while work_batch(db, tasks.corpus_stage(db)):
        pass


def ingest(db, path):
    ingestion = start_ingestion(db, "mine", arrivals_in(path))
    drain(db)
    with db.read() as connection:
        return {r["file"]: (r["outcome"], r["detail"]) for r in reports(connection, ingestion)}


def songs(db):
    with db.read() as connection:
        return {name: song for name, _, song in songs_of(connection, "mine")}


def outcomes(report):
    return {name: outcome for name, (outcome, _) in report.items()}


def test_every_file_is_reported_and_a_second_run_adds_nothing(db, folder):
    (folder / "a.MID").write_bytes(band())
    (folder / "b up a third.Midi").write_bytes(band(4))
    (folder / "c.musicxml").write_bytes(export(read(band(-3)), "musicxml"))
    (folder / "cut.mid").write_bytes(band()[:100])
    (folder / "notes.txt").write_text("to do")
    (folder / ".DS_Store").write_text("litter")
    (folder / "more.ZIP").write_bytes(zipped({"x/a.kar": random_tune(1), "__MACOSX/x/._a.kar": ""}))
    os.mkfifo(folder / "pipe.mid")
    report = ingest(db, folder)
    assert outcomes(report) == {
        "a.MID": "taken",
        "b up a third.Midi": "duplicate",
        "c.musicxml": "duplicate",
        "cut.mid": "refused",
        "notes.txt": "refused",
        "more.ZIP/x/a.kar": "taken",
        "pipe.mid": "refused",
    }
    assert "ends inside track 1; copy or export it again" in report["cut.mid"][1]
    before = songs(db)
    assert set(before) == {"a", "a (2)"}
    assert "taken" not in outcomes(ingest(db, folder)).values()
    assert songs(db) == before


def test_songs_that_share_only_a_verse_are_both_taken(db, folder):
    (folder / "whole.mid").write_bytes(band())
    (folder / "verse.mid").write_bytes(midi(events(MELODY[:27])))
    assert set(outcomes(ingest(db, folder)).values()) == {"taken"}


def test_a_side_file_corrects_a_song_also_after_it_was_added(db, folder):
    (folder / "a.mid").write_bytes(band())
    ingest(db, folder)
    labels = {
        "key": "e minor",
        "form": "intro:2 chorus:30",
        "chords": {"2": "Am7 N.C."},
        "tempo": "88",
    }
    (folder / "a.labels.json").write_text(json.dumps(labels), encoding="utf-16")
    assert outcomes(ingest(db, folder)) == {"a.mid": "corrected"}
    song = songs(db)["a"]
    assert (song.key, song.tempo, [s.bars for s in song.sections]) == ("E minor", 88, [2, 30])
    assert [(c.symbol, c.start, c.end) for c in song.chords[1:3]] == [
        ("Am7", 96, 144),
        ("D", 192, 288),
    ]
    assert set(song.origin["inferred"]) == {"melody", "chords"}
    assert read_song(folder / "a.mid") == song
    assert outcomes(ingest(db, folder)) == {"a.mid": "duplicate"}


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ('{"form": "verse:8"}', "it has 8 bars, and the song has 32"),
        ('{"melody_tracks": [7]}', "choose from 1 to 2"),
        ('{"kee": "C"}', "unknown field `kee`"),
        ("key: C", "not JSON"),
        (r'{"title": "\ud800"}', "surrogates not allowed"),
        ('{"key": "C",\n“tempo”: 90}', "at line 2, '“tempo”: 90}'"),
        ('{"chords": {"9": "C", "9": "G"}}', "'9' is given twice"),
        ('{"meter": "waltz"}', "write it as 4/4"),
    ],
)
def test_a_bad_side_file_refuses_its_song_with_the_cause(cli, folder, labels, cause):
    (folder / "a.mid").write_bytes(band())
    (folder / "a.mid.labels.json").write_text(labels)
    status, output, _ = cli("corpus", "add", folder)
    assert status == 2
    assert cause in output


def test_labels_are_taken_as_people_type_them(folder):
    (folder / "a.mid").write_bytes(band())
    clean = {"tempo": 88.5, "meter": "4/4", "melody_tracks": [2], "chords": {"2": "Am7 D7"}}
    typed = {"tempo": "88,5 BPM", "meter": " 4 / 4", "melody_tracks": 2, "key": "", "shift": None}
    typed |= {"chords": {"2": ["Am7", "D7"]}, "form": ["verse:16", "chorus:16"]}
    (folder / "a.labels.JSON").write_text(json.dumps(typed), encoding="utf-8-sig")
    song = read_song(folder / "a.mid")
    (folder / "a.mid.labels.json").write_text(json.dumps(clean | {"form": "verse:16 chorus:16"}))
    assert song == read_song(folder / "a.mid")
    assert (song.tempo, song.origin["melody_tracks"]) == (88.5, [2])


def test_a_side_file_named_with_its_song_is_applied_once(cli, folder):
    (folder / "a.mid").write_bytes(band())
    (folder / "a.labels.json").write_text('{"key": "Em"}')
    assert cli("corpus", "add", "--name", "mine", *folder.iterdir())[1].endswith("mine: 1 taken.\n")
    assert cli("corpus", "list", "mine")[1] == "a: E minor, 4/4, 32 bars; train\n"


def test_the_report_says_why_a_song_will_not_be_trained_on(cli, folder):
    (folder / "a.mid").write_bytes(band())
    (folder / "a.labels.json").write_text('{"meter": "3/4"}')
    assert "no model will train on it, as it is in 3/4" in cli("corpus", "add", folder)[1]
    assert "choose from my-songs" in cli("corpus", "stats", "my songs")[2]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Für Elise", "utf-8"),
        ("Für Elise", "cp437"),
        ("Калинка", "cp866"),
        ("月亮代表我的心", "gbk"),
    ],
)
def test_names_in_an_archive_are_read_in_the_encoding_of_its_maker(folder, name, encoding):
    written = name.encode(encoding)
    blank = "~" * len(written)  # ASCII, so that the archive does not claim UTF-8
    (folder / "a.zip").write_bytes(
        zipped({f"{blank}.mid": band()}).replace(blank.encode(), written)
    )
    assert [arrival.name for arrival in arrivals_in(folder)] == [f"a.zip/{name}.mid"]


def test_archives_cannot_escape_or_swell(db, folder, tmp_path):
    outside = {"../out.mid": band(), f"{tmp_path}/abs.mid": band(), "..\\win.mid": band()}
    (folder / "paths.zip").write_bytes(zipped(outside | {"in.zip": "", "ok.mid": band()}))
    (folder / "big.zip").write_bytes(zipped({"big.mid": bytes(9 << 20)}))
    (folder / "cut.zip").write_bytes(zipped({"a.mid": band()})[:-30])
    with zipfile.ZipFile(folder / "many.zip", "w") as archive:
        for number in range(10_001):
            archive.writestr(str(number), "")
    report = ingest(db, folder)
    assert [name for name, outcome in outcomes(report).items() if outcome != "refused"] == [
        "paths.zip/ok.mid"
    ]
    assert sum("leads out" in detail for _, detail in report.values()) == 3
    assert "limit of 8 MB" in report["big.zip/big.mid"][1]
    assert "10,000 entries" in report["many.zip"][1]
    assert "damaged" in report["cut.zip"][1]
    assert not list(tmp_path.rglob("*.mid"))


def test_work_goes_on_where_a_dead_worker_left_it(db, folder):
    for seed in range(20):
        (folder / f"{seed}.mid").write_bytes(random_tune(seed, bars=4))
    ingestion = start_ingestion(db, "mine", arrivals_in(folder))
    with db.write() as connection:
        rows.claim(connection, "ingest", 5, "a worker that died", seconds=-1)
    drain(db)
    with db.read() as connection:
        assert [progress(connection, ingestion)[o] for o in ("taken", "waiting")] == [15, 5]
    sweep(db)
    drain(db)
    with db.read() as connection:
        splits = corpus_sizes(connection)["mine"]
    assert sum(splits.values()) == 20
    assert 8 <= splits["train"] < 20


def test_a_file_that_crashes_the_reader_fails_alone(db, folder, monkeypatch):
    def crashing(content, name, labels):
        return read(content) if name != "1.mid" else 1 / 0

    monkeypatch.setattr(tasks, "song_from_bytes", crashing)
    for seed in range(3):
        (folder / f"{seed}.mid").write_bytes(random_tune(seed))
    assert list(outcomes(ingest(db, folder)).values()) == ["taken", "refused", "taken"]


def test_a_corpus_removed_during_an_ingestion_stays_removed(db, folder):
    (folder / "a.mid").write_bytes(band())
    start_ingestion(db, "mine", arrivals_in(folder))
    with db.write() as connection:
        remove_corpus(connection, "mine")
    drain(db)
    with db.read() as connection:
        assert (corpus_sizes(connection), rows.waiting_queues(connection)) == ({}, [])


def test_the_command_adds_reports_and_removes(cli, folder):
    (folder / "a.mid").write_bytes(band())
    (folder / "b.mid").write_bytes(b"")
    status, output, _ = cli("corpus", "add", folder)
    assert status == 0
    assert output.splitlines()[1:] == [
        "refused    b.mid: it is empty; copy or export it again",
        "my-songs: 1 taken, 1 refused.",
    ]
    lines = cli("corpus", "report", "my-songs", "--json")[1].splitlines()
    assert [json.loads(line)["song"] for line in lines] == ["a", None]
    assert cli("corpus", "remove", "my-songs", "a")[0] == 0
    assert "1 taken" in cli("corpus", "add", folder)[1]
