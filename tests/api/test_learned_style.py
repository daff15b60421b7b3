"""The learned style through the song API, in both ways of running."""

import json

import httpx
import symusic

from tests.api.test_songs import TUNE, finished
from topline.music.arrange.stored import unarranged_bars
from topline.music.song import song_from_dict


def test_every_new_version_has_a_band_that_fits_it_as_the_command_writes_it(client, cli, tmp_path):
    plain = finished(client, "/v1/songs/edit", song=TUNE)
    song = finished(client, "/v1/songs/arrange", song=plain["id"], seed=3)
    (tmp_path / "tune.json").write_text(json.dumps(TUNE))
    cli("arrange", tmp_path / "tune.json", "--seed", 3, "-o", tmp_path / "out.json")
    assert song["song"] == json.loads((tmp_path / "out.json").read_bytes())
    edited = song["song"] | {"melody": TUNE["melody"][1:]}
    versions = [
        finished(client, "/v1/songs/rewrite", song=song["id"], bars="2"),
        finished(client, "/v1/songs/harmonize", song=edited),
        finished(client, "/v1/songs/edit", song=edited, parent=song["id"]),
        finished(client, form="verse:2", style="learned"),
    ]
    assert [unarranged_bars(song_from_dict(v["song"])) for v in versions] == [set()] * 4
    assert (versions[2]["parent"], versions[2]["song"]["melody"]) == (song["id"], edited["melody"])
    midi = symusic.Score.from_midi(client.get(f"/v1/songs/{song['id']}.mid").content)
    played = client.post("/v1/arrangements", json={"song": song["song"]}).json()["tracks"]
    assert {t.name: len(t.notes) for t in midi.tracks} == {k: len(v) for k, v in played.items()}
    renamed = client.post("/v1/songs/edit", json={"song": song["song"] | {"title": "New"}})
    assert (renamed.status_code, renamed.json()["song"]["band"]) == (201, song["song"]["band"])


def test_what_cannot_be_arranged_is_refused_and_only_this_style_has_a_counter_melody(embedded):
    with httpx.Client(base_url=embedded.url, timeout=90) as http:
        for changes, field in (({"meter": "6/4"}, "meter"), ({"chords": []}, "song")):
            refused = http.post("/v1/songs/arrange", json={"song": TUNE | changes})
            assert (refused.status_code, refused.json()["field"]) == (422, field)
        orphan = {"song": TUNE | {"style": "learned"}, "parent": "nobody"}
        assert http.post("/v1/songs/edit", json=orphan).status_code == 404
        assert "Counter" in http.get("/v1/sounds/learned").json()
        assert "Counter" not in http.get("/v1/sounds/pop").json()
        assert http.get("/v1/sounds/pop/counter-4.mp3").status_code == 404
