"""What the studio's page asks of the server. tests/browser drives the page itself."""

import httpx
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import insert, update

from topline.api.app import create_app
from topline.api.routes.studio import COMPOSING, SEARCHING
from topline.export import export
from topline.intake.limits import MAX_FILE_BYTES
from topline.music.request import Compose, parse_options
from topline.music.search import Search
from topline.music.song import song_from_dict
from topline.store.clips import clip_sets
from topline.store.game import add_deck
from topline.store.schema import now

SONG = {
    "key": "G major",
    "tempo": 100,
    "sections": [{"part": "chorus", "label": "A", "bars": 2}],
    "chords": [{"symbol": "Em", "start": 0, "duration": 192}],
    "melody": [{"pitch": 67, "start": 24, "duration": 24}],
}


@pytest.fixture
def http(embedded):
    with httpx.Client(base_url=embedded.url, timeout=90, headers={"Prefer": "wait=60"}) as client:
        yield client


@pytest.mark.parametrize(("groups", "kind"), [(COMPOSING, Compose), (SEARCHING, Search)])
def test_every_plain_word_stands_for_valid_options(groups, kind):
    for choices in groups.values():
        assert sum(choice.usual for choice in choices) == 1
        assert len(
            {parse_options(kind, c.options | {"seed": 0}).model_dump_json() for c in choices}
        ) == len(choices)


def test_the_page_allows_no_inline_or_foreign_script(http):
    page = http.get("/songs/%3Cscript%3E")
    policy = dict(
        rule.split(" ", 1) for rule in page.headers["Content-Security-Policy"].split("; ")
    )
    assert (policy["default-src"], policy["script-src"]) == ("'none'", "'self'")
    assert "<script>" not in page.text


def test_static_files_are_revalidated_and_nothing_else_is_served(http):
    script = http.get("/static/player.js")
    assert "javascript" in script.headers["Content-Type"]
    again = http.get("/static/player.js", headers={"If-None-Match": script.headers["ETag"]})
    assert again.status_code == 304
    for path in ("%2e%2e/pages.py", "studio", "nothing.js", "%00"):
        assert http.get(f"/static/{path}").status_code == 404


def test_an_arrangement_has_the_band_the_scale_and_the_chord_tones(http):
    played = http.post("/v1/arrangements", json={"song": SONG}).json()
    assert list(played["tracks"]) == ["Melody", "Keys", "Bass", "Drums"]
    assert sorted(played["sections"][0]["scale"]) == [0, 2, 4, 6, 7, 9, 11]
    assert played["chords"][0]["tones"] == [4, 7, 11]
    refused = http.post("/v1/arrangements", json={"song": SONG | {"style": "polka"}})
    assert (refused.status_code, refused.json()["field"]) == (422, "style")


def test_a_search_is_backed_by_its_chords_and_drums_in_both_bars(http):
    search = http.post("/v1/searches", json={"key": "A minor", "chords": "Am F"}).json()
    tracks = http.get(f"/v1/searches/{search['id']}/backing").json()["tracks"]
    assert tracks["Melody"] == []
    assert {(n["start"] // 96, n["pitch"] % 12) for n in tracks["Bass"]} == {(0, 9), (1, 5)}
    assert 144 <= tracks["Drums"][-1]["start"] < 192


def test_every_piano_key_is_within_a_tone_of_a_recording(client):
    banks = client.get("/v1/sounds/rock").json()["Melody"]
    recorded = [pitch for bank in banks for pitch in bank["pitches"]]
    assert all(min(abs(key - pitch) for pitch in recorded) <= 2 for key in range(21, 109))
    assert client.get(banks[4]["url"]).content.startswith(b"\xff\xfb")
    assert client.get("/v1/sounds/rock/kazoo.mp3").status_code == 404
    assert client.get("/v1/sounds/polka").status_code == 422


def test_an_upload_becomes_a_song_named_after_its_file(http):
    file = export(song_from_dict(SONG), "musicxml")
    song = http.post("/v1/songs/upload", params={"name": "Idée 2.xml"}, content=file).json()["song"]
    assert (song["title"], song["melody"]) == ("Idée 2", SONG["melody"])


def test_a_bad_upload_fails_with_its_cause_and_a_large_one_is_refused(http):
    for content in (b"", b"lyrics", b"MThd\0\0"):
        failed = http.post("/v1/songs/upload", content=content).json()
        assert failed["status"] == "failed"
        assert failed["error"].startswith("file: ")
    assert http.post("/v1/songs/upload", content=bytes(MAX_FILE_BYTES + 1)).status_code == 413


def test_the_game_is_linked_only_once_its_songs_are_ready(db):
    def linked():
        return 'href="/game"' in TestClient(create_app(db), "http://localhost").get("/").text

    with db.write() as connection:
        connection.execute(insert(clip_sets), {"id": "deck", "recipe": "{}", "created_at": now()})
        add_deck(connection, "deck", "own", "topline")
    assert not linked()
    with db.write() as connection:
        connection.execute(update(clip_sets).values(songs="[0]"))
    assert linked()
