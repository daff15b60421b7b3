import json
from collections import Counter

import pytest

from topline.ingest.datasets import DATASETS, billboard, pop909_structure
from topline.ingest.datasets.harte import harte_chord
from topline.music.chord import parse_chord
from topline.music.form import format_form
from topline.music.song import Note, song_from_json, song_to_json

CHART = """# title: Test
# artist: Nobody
# metre: 4/4
# tonic: A

0.0\tsilence
1.0\tA, intro, | A:min | N |
5.0\tB, prechorus, | F:maj . . G:maj | (2/4) A:min7 | x2, (voice
# tonic: B
13.0\tB', pre-chorus, | B:min |
15.0\tend
"""


@pytest.mark.parametrize(
    ("label", "symbol"),
    [
        ("Bb:min7/b3", "Bbm7/Db"),
        ("C:sus4(b7", "C7sus4"),
        ("C:maj(9)\x01", "Cadd9"),
        ("B:hdim7", "Bm7b5"),
    ],
)
def test_harte_labels_become_chords(label, symbol):
    assert harte_chord(label) == parse_chord(symbol)


def test_a_billboard_chart_keeps_repeats_gaps_and_key_changes():
    song = billboard.read_chart(CHART)
    assert (song.key, song.tempo, song.sections[-1].key) == ("A minor", 120, "B minor")
    assert format_form(song.sections) == "intro:2 pre-chorus:4 pre-chorus:1"
    assert [(c.symbol, c.start, c.duration) for c in song.chords[:4]] == [
        ("Am", 0, 96), ("F", 192, 72), ("G", 264, 24), ("Am7", 288, 96),
    ]  # fmt: skip


def test_a_pop909_song_is_read_and_split_by_its_number(tmp_path):
    for number in ("010", "011", "012", "017", "101"):
        folder = tmp_path / "POP909" / number
        folder.mkdir(parents=True)
        for name, text in {
            "analyzed_key": "Gb:maj\n",
            "finalized_chord": "N []  4 \nB:maj [3, 6, 11] 11 4 2\nF#:maj [1, 6, 10] 6 8 \n",
            "human_label1": "i1A1B1B1\n",
            "melody": "0 14\n66 4\n0 42\n68 8\n",
            "tempo": "90",
        }.items():
            (folder / f"{name}.txt").write_text(text)
    songs = list(pop909_structure.read(tmp_path))
    assert [s.split for s in songs] == ["test", "validation", "train", "reserved", "reserved"]
    song = songs[0].song
    assert format_form(song.sections) == "intro:1 verse:1 chorus:1 chorus:1 outro:1"
    assert song.melody == [Note(66, 84, 24), Note(68, 360, 48)]
    assert [(c.symbol, c.start, c.duration) for c in song.chords] == [
        ("B", 96, 96),
        ("Gb", 192, 192),
    ]


def test_neuralmelody_gives_the_papers_table_2(data, cli):
    assert "added 46 of 46" in cli("corpus", "add", data / "neuralmelody")[1]
    assert "added 0 of 46" in cli("corpus", "add", data / "neuralmelody")[1]
    assert cli("corpus", "list")[1].startswith("neuralmelody: 46 songs")
    table = {
        "songs": 46, "samples": 1912, "mean_notes": 9.33, "sd_notes": 3.6, "min_notes": 1,
        "max_notes": 24, "min_pitch": 53, "max_pitch": 86, "median_pitch": 69,
        "min_sixteenths": 1, "max_sixteenths": 16, "median_sixteenths": 2, "training_words": 2082,
    }  # fmt: skip
    assert json.loads(cli("corpus", "stats", "neuralmelody", "--json")[1]).items() >= table.items()


@pytest.mark.parametrize(("name", "songs"), [("pop909-structure", 818), ("billboard", 739)])
def test_every_song_of_a_data_set_is_a_valid_document(data, name, songs):
    corpus = list(DATASETS[name].read(data / name))
    assert len(corpus) >= songs
    assert Counter(member.split for member in corpus).keys() >= {"train", "validation", "test"}
    assert all(song_from_json(song_to_json(song)) == song for _, _, song in corpus)
