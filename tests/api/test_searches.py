import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from topline.music.key import parse_key

EDIT = [
    {"pitch": 61, "start": 0, "duration": 8},
    {"pitch": 66, "start": 8, "duration": 8},
    {"pitch": 90, "start": 16, "duration": 100},
]


@pytest.fixture(scope="module")
def search_worker(deployed):
    worker = deployed.start("worker", "preference")
    yield worker
    worker.kill()


@pytest.fixture(params=["embedded", "deployed"])
def api(request):
    if request.param == "deployed":
        request.getfixturevalue("search_worker")
    url = request.getfixturevalue(request.param).url
    with httpx.Client(base_url=url, timeout=90, headers={"Prefer": "wait=60"}) as client:
        yield client


@pytest.fixture
def local(embedded):
    with httpx.Client(base_url=embedded.url, timeout=90, headers={"Prefer": "wait=60"}) as client:
        yield client


def start(api, **options):
    return api.post("/v1/searches", json={"seed": 1, **options}).raise_for_status().json()


def send(api, shown, place=1, **more):
    choice = {"round": shown["round"], "candidate": shown["candidates"][place]["id"], **more}
    return api.post(f"/v1/searches/{shown['id']}/choices", json=choice)


def choose(api, shown, place=1, **more):
    return send(api, shown, place, **more).raise_for_status().json()


def rounds(api, shown):
    return api.get(f"/v1/searches/{shown['id']}/history").json()["rounds"]


def test_a_later_round_holds_the_favourite_and_three_new_melodies(api):
    first = start(api)
    second = choose(api, first, 2, exploration=3)
    assert (first["round"], second["round"]) == (1, 2)
    assert second["candidates"][0] == first["candidates"][2] | {"favourite": True}
    melodies = [json.dumps(c["melody"]) for c in first["candidates"] + second["candidates"][1:]]
    assert len(set(melodies)) == 7
    assert list(second["variety"]) == ["0", "1", "2", "3", "4", "5", "auto"]
    assert api.get(f"/v1/searches/{first['id']}").json() == second


def test_a_seed_and_the_same_choices_give_the_same_search_on_any_server(api, local):
    here, there = (choose(server, choose(server, start(server, seed=5))) for server in (api, local))
    assert here["id"] != there["id"]
    assert here["candidates"] == there["candidates"]
    assert start(api, seed=6)["candidates"] != start(api, seed=5)["candidates"]


def test_candidates_keep_to_the_key_and_range_as_typed(local):
    shown = choose(local, start(local, key="f♯m", range="tenor", chords="F#m D A E", dimensions=8))
    assert (shown["key"], shown["range"]) == ("F# minor", "C3-A4")
    assert [span["symbol"] for span in shown["chords"]] == ["F#m", "D"]
    pitches = {note["pitch"] for c in shown["candidates"] for note in c["melody"]}
    assert pitches <= {p for p in range(48, 70) if p % 12 in parse_key("F#m").scale}


def test_an_edit_becomes_the_favourite_note_for_note(api):
    second = choose(api, start(api), edit=EDIT[::-1])
    assert (second["candidates"][0]["id"], second["candidates"][0]["melody"]) == ("1e", EDIT)
    assert choose(api, second, 0)["candidates"][0]["melody"] == EDIT


def test_an_edit_that_changes_nothing_is_no_edit(local):
    first = start(local)
    second = choose(local, first, 1, edit=first["candidates"][1]["melody"])
    assert second["candidates"][0]["id"] == "1b"


def test_a_repeated_choice_is_harmless_and_a_rival_or_stale_one_is_refused(api):
    first = start(api)
    second = choose(api, first, 1, exploration=2)
    assert choose(api, first, 1, exploration="2") == second
    assert send(api, first, 2, exploration=2).status_code == 409
    assert send(api, first, 1, exploration=3).status_code == 409
    assert send(api, first, 1, exploration=2, edit=EDIT).status_code == 409
    assert send(api, second | {"round": 3}).status_code == 409
    choose(api, second)
    assert send(api, first, 1, exploration=2).status_code == 409
    assert [r["chosen"] for r in rounds(api, first)] == ["1b", "2b", None]


def test_of_simultaneous_rivals_exactly_one_choice_wins(api):
    first = start(api)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda place: send(api, first, place % 4), range(8)))
    assert sorted(answer.status_code for answer in answers) == [200] * 2 + [409] * 6
    assert len(rounds(api, first)) == 2


def test_going_back_forgets_the_later_choices_but_keeps_their_record(api):
    second = choose(api, start(api))
    third = choose(api, second, 2, edit=EDIT)
    path = f"/v1/searches/{second['id']}/back"
    again = api.post(path, json={"round": 2}).json()
    assert (again["round"], again["repeats"]) == (4, 2)
    assert again["candidates"] == second["candidates"]
    assert api.post(path, json={"round": 2}).json() == again
    assert send(api, third).status_code == 409
    assert api.post(path, json={"round": 9}).status_code == 409

    onward, direct = choose(api, again, 3), choose(api, choose(api, start(api)), 3)
    assert [c["melody"] for c in onward["candidates"]] == [
        c["melody"] for c in direct["candidates"]
    ]
    assert [r["on_path"] for r in rounds(api, second)] == [True, False, False, True, True]


def test_the_history_exports_every_choice_slider_value_edit_and_time(api):
    shown = choose(api, choose(api, start(api), 3, exploration=0), 0, edit=EDIT)
    path = f"/v1/searches/{shown['id']}/history"
    lines = [json.loads(line) for line in api.get(f"{path}.jsonl").text.splitlines()]
    assert lines == rounds(api, shown)
    assert [(r["chosen"], r["exploration"], r["edit"]) for r in lines] == [
        ("1d", 0, None),
        ("1d", "auto", EDIT),
        (None, None, None),
    ]
    assert lines[0]["ready_at"] < lines[0]["chosen_at"] < lines[1]["ready_at"]
    table = list(csv.DictReader(io.StringIO(api.get(f"{path}.csv").text)))
    assert len(table) == 12
    assert [row["edit"] for row in table if row["chosen"] == "True"] == [
        "",
        "C#4@0+8 F#4@8+8 F#6@16+100",
    ]


def test_a_search_is_never_cached_and_once_deleted_is_gone(api):
    shown = start(api)
    path = f"/v1/searches/{shown['id']}"
    assert api.get(path).headers["Cache-Control"] == "no-store"
    assert api.get(f"/v1/searches/{'0' * 32}").status_code == 404
    assert api.delete(path).status_code == 204
    assert {api.get(path + end).status_code for end in ("", "/history", "/history.csv")} == {404}
    assert send(api, shown).status_code == 404


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"dimensions": 1}, "dimensions"),
        ({"dimensions": 17}, "dimensions"),
        ({"key": "H"}, "key"),
        ({"range": "C4-D4"}, "range"),
        ({"chords": "C Q"}, "chords"),
        ({"chords": "verse: C G"}, "chords"),
        ({"likes": [[]]}, "likes.0"),
        ({"likes": [EDIT] * 33}, "likes"),
        ({"space": "mine\0"}, "space"),
        ({"sead": 1}, "sead"),
    ],
)
def test_a_bad_search_names_its_field(local, options, field):
    answer = local.post("/v1/searches", json=options)
    assert (answer.status_code, answer.json()["field"]) == (422, field)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"candidate": "9z"}, "candidate"),
        ({"exploration": 6}, "exploration"),
        ({"exploration": True}, "exploration"),
        ({"edit": []}, "edit"),
        ({"edit": [EDIT[0], EDIT[0]]}, "edit"),
        ({"edit": [{"pitch": 60, "start": 180, "duration": 24}]}, "edit"),
    ],
)
def test_a_bad_choice_names_its_field_and_leaves_the_round_open(local, change, field):
    first = start(local)
    answer = send(local, first, **change)
    assert (answer.status_code, answer.json()["field"]) == (422, field)
    assert choose(local, first)["round"] == 2


@pytest.mark.parametrize("edit", [None, EDIT])
def test_the_chorus_of_a_grown_song_opens_with_exactly_the_hook(local, edit):
    shown = choose(local, start(local, key="D major", chords="Bm G"), edit=edit)
    path = f"/v1/searches/{shown['id']}"
    grown = local.post(f"{path}/song", json={"form": "verse:4 chorus:4", "tempo": 100}).json()
    song, chorus = grown["song"], 4 * 96
    opening = [n | {"start": n["start"] - chorus} for n in song["melody"]]
    assert [n for n in opening if 0 <= n["start"] < 192] == shown["candidates"][0]["melody"]
    assert (song["key"], song["tempo"]) == ("D major", 100)
    sounding = [[c for c in song["chords"] if c["start"] <= chorus + at][-1] for at in (0, 96)]
    assert [span["symbol"] for span in sounding] == ["Bm", "G"]
    assert [song["id"] for song in local.get(f"{path}/history").json()["songs"]] == [grown["id"]]


def test_a_song_from_the_first_round_needs_a_candidate(local):
    path = f"/v1/searches/{start(local)['id']}/song"
    assert local.post(path).json()["field"] == "candidate"
    assert local.post(path, json={"candidate": "1c", "form": "chorus:4"}).json()["status"] == "done"
