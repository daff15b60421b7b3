from datetime import timedelta

import pytest
from pytest import approx  # noqa: PT013
from sqlalchemy import func, select, update

from topline.music.search import Candidate
from topline.music.song import Note
from topline.store import searches
from topline.store.participants import participants
from topline.store.schema import now
from topline.study.examples import example
from topline.study.questions import FACTORS

FILE = (
    example("tool").replace("least_rounds = 25", "least_rounds = 2") + "[rehearsal]\nlistening = 0"
)
IMPORTANCE = ["collaboration", "immersion", "results", "enjoyment", "exploration", "expressiveness"]


def choose(host, person, times, exploration=None):
    """Store choices as the search's own routes would, with no worker to make the rounds."""
    task = person.post(f"steps/{person.screen['step']}/search").json()["task"]
    stop = exploration or ("3" if task["slider"] else '"auto"')
    with host.db.write() as connection:
        for _ in range(times):
            row = searches.find_round(connection, task["search"])
            shown = [Candidate("1a", [Note(69, 0, 12)], [0.5])]
            searches.finish_round(connection, row.search_id, row.number, shown, {})
            searches.add_choice(connection, row, {"candidate": "1a", "exploration": stop})
    return task


def complete(host, person, ratings, text="", exploration=None):
    """`ratings` is what every statement gets with the slider, and without."""
    person.go_on("practice")
    while (kind := person.screen["kind"]) != "end":
        questions, given = person.screen.get("questions"), {}
        if kind in ("practice", "task"):
            slider = choose(host, person, 2, exploration)["slider"]
        elif kind == "ratings":
            given = {q["name"]: ratings[not slider] for q in questions} | {
                "satisfaction": 9 if slider else 5
            }
            given["check"] = next(q["text"][-2] for q in questions if q["name"] == "check")
        elif kind == "factors":
            given = {q["name"]: max(dict(q["options"]), key=IMPORTANCE.index) for q in questions}
        else:
            given = {"preference": "slider", "text_1": text}
        assert person.send(given).status_code == 200
    return person


@pytest.fixture
def host(host):
    return host.open(FILE)


def test_a_search_ends_only_after_its_least_rounds_or_at_its_time_limit(host):
    person = host.join().go_on("practice")
    assert "start the search" in person.send({}).text
    task = choose(host, person, 1)
    assert "at least 2 choices; you have made 1" in person.send({}).text
    assert choose(host, person, 0)["search"] == task["search"]
    with host.db.write() as connection:
        connection.execute(update(participants).values(started_at=now() - timedelta(minutes=11)))
    assert choose(host, person, 5)["seconds_left"] == 0
    assert person.send({}).status_code == 200
    assert [row["answer"] for row in host.table("answers") if row["question"] == "rounds"] == ["0"]


def test_the_report_gives_the_index_for_each_way_whichever_came_first(host):
    assert host.results()["main"]["people"] == 0
    for ratings in ((8, 5), (9, 5), (7, 6), (8, 4)):
        complete(host, host.join(), ratings)
    complete(host, host.join(), (0, 10), exploration='"auto"')
    results = host.results()
    main = results["main"]
    assert [mean for mean, _ in main["index"]["values"]] == approx([80, 50])
    assert [main["factors"][f]["count"] for f in FACTORS] == [IMPORTANCE.index(f) for f in FACTORS]
    assert main["factors"]["exploration"]["weighted"]["values"][0][0] == 16 * 4
    assert (main["index"]["finding"]["verdict"], main["slider_first"]) == ("different", 2)
    assert main["prefer_slider"]["p"] == approx(0.125)
    assert (results["broke_rule"]["method"], results["without_exclusions"]["people"]) == (1, 5)
    assert "Topline’s own wording" in host.http.get(f"{host.url}/report.html").text


def test_the_tables_hold_each_search_under_a_pseudonym_and_not_the_key_to_it(host):
    person = complete(host, host.join(), (8, 5))
    rows = host.table("searches")
    assert [(row["method"], row["exploration"]) for row in rows if row["kind"] == "task"] == [
        *[("slider", "3")] * 2,
        *[("automatic", "auto")] * 2,
    ]
    assert {(r["participant"], r["melody"]) for r in rows} == {
        (person.screen["pseudonym"], "A4@0+12")
    }
    with host.db.read() as connection:
        keys = connection.scalars(select(searches.searches.c.id)).all()
    assert len(keys) == 3
    assert not any(key in repr([rows, host.table("answers"), host.results()]) for key in keys)


def test_free_text_stays_text_and_goes_with_its_author(host):
    typed = '=cmd|"/C calc"!A0, <script>alert(1)</script>\nnaïve'
    person = complete(host, host.join(), (8, 5), f" {typed}\0")
    assert [row["answer"] for row in host.table("answers") if row["question"] == "text_1"] == [
        f"'{typed}"
    ]
    html = host.http.get(f"{host.url}/report.html").text
    assert "&lt;script&gt;" in html
    assert "<script" not in html
    host.http.post(f"{host.url}/forget", json={"participant": person.screen["pseudonym"]})
    assert "calc" not in host.http.get(f"{host.url}/report.html").text
    with host.db.read() as connection:
        assert connection.scalar(select(func.count()).select_from(searches.searches)) == 0
