"""`topline search train` and `export`, from a stored corpus to a search's history."""

import json

import pytest

from topline.jobs.stage import work_batch
from topline.music.corpus import CorpusSong
from topline.music.search import Search
from topline.music.song import Note, Section, Song
from topline.preference.grid import notes_of
from topline.preference.networks import Networks
from topline.preference.tasks import stages
from topline.settings import load_settings
from topline.store import searches
from topline.store.corpora import add_songs
from topline.store.database import open_database

CROTCHETS = [0, 24, 48, 72, 96, 120]


@pytest.fixture
def store(optimiser):
    """A corpus whose training songs are all in crotchets, and whose other songs are not."""

    def song(grid, starts):
        notes = [Note(n.pitch, start, 6) for n, start in zip(notes_of(grid), starts, strict=False)]
        return Song(key="C major", tempo=90, sections=[Section("chorus", "A", 2)], melody=notes)

    grids = optimiser.space.atlas.grids
    members = [CorpusSong(f"t{n}", "train", song(grids[n], CROTCHETS)) for n in range(80)]
    for split in ("validation", "test", "reserved"):
        starts = [start + 12 for start in CROTCHETS]
        members += [CorpusSong(f"{split}{n}", split, song(grids[n], starts)) for n in range(20)]
    db = open_database(load_settings())
    with db.write() as connection:
        add_songs(connection, "mine", members)
        add_songs(connection, "tiny", members[:3])
    yield db
    db.engine.dispose()


def test_a_space_trained_on_a_corpus_serves_searches_whose_history_exports(cli, store, tmp_path):
    training = "search", "train", "own", "--corpus", "mine", "--steps", 50, "-o", tmp_path
    assert cli(*training)[0] == 0
    assert json.loads((tmp_path / "space.json").read_text())["training"]["songs"] == 80
    assert len(Networks.from_bytes((tmp_path / "space.safetensors").read_bytes()).rhythms) <= 4

    with store.write() as connection:
        search_id = searches.add_search(connection, Search(seed=0, space="own"))
    assert work_batch(store, *stages(store))
    assert cli("search", "export", "-o", tmp_path / "all.jsonl")[0] == 0
    record = json.loads((tmp_path / "all.jsonl").read_text())
    assert record["search"] == search_id
    assert [[n["start"] for n in c["melody"]] for c in record["candidates"]] == [CROTCHETS] * 4


def test_simulate_takes_targets_from_a_corpus(cli, store, tmp_path):
    small = "--trials", 2, "--rounds", 2, "--condition", "random", "-o", tmp_path
    assert cli("simulate", "--corpus", "mine", *small)[1] != cli("simulate", *small)[1]
    assert "no singable" in cli("simulate", "--corpus", "tiny", *small)[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train own --corpus tiny", "needs 20"),
        ("train own --corpus absent", "none named"),
        ("train topline --corpus mine", "another name"),
        ("train --corpus mine", "a name"),
        ("export -o out.xlsx", ".jsonl or .csv"),
        ("export 1234 -o out.csv", "no search"),
    ],
)
def test_a_mistake_is_named(cli, store, arguments, cause):
    status, _, errors = cli("search", *arguments.split())
    assert (status, cause in errors) == (2, True)
