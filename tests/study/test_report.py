import hashlib
import re

import pytest
from pytest import approx  # noqa: PT013

from tests.study.host import PROLIFIC, prolific, small


def listening_by_source(host, person, decide):
    """Answer each trial from the systems that play, which a listener would not know."""
    systems = {clip["sha256"]: clip["system"] for clip in host.table("clips")}
    while person.screen["kind"] != "end":
        given = person.careful_answer()
        if person.screen["kind"] == "trial":
            given |= decide(*(systems[hashlib.sha256(s).hexdigest()] for s in person.listen()))
        person.send(given)


def html_of(host, **query):
    return host.http.get(f"{host.url}/report.html", params=query).text


def test_a_turing_report_counts_each_answer_for_its_system_with_and_without_exclusions(host):
    host.open(small(systems=3))

    def sharp(system):
        return {"source": "machine" if system == "Beta" else "human", "known": False}

    for _ in range(5):
        listening_by_source(host, host.join(), sharp)
    listening_by_source(host, host.join(), lambda _: {"source": "machine", "known": True})
    host.join().go_on(attention={"source": "human"}, trial={"source": "machine"})
    results = host.results()
    main, everyone = results["main"], results["without_exclusions"]
    assert {name: e["value"] for name, e in main["judged_human"].items()} == {
        "Human": 1,
        "Alpha": 1,
        "Beta": 0,
    }
    assert (main["answers"], sum(main["known"].values()), everyone["answers"]) == (20, 4, 28)
    assert everyone["judged_human"]["Human"]["value"] < 1
    assert (results["usable"], results["broke_rule"]["attention"]) == (6, 1)
    alpha, beta, _ = main["contrasts"]
    assert (beta["first"], beta["second"], beta["finding"]["estimate"]["value"]) == (
        "Human",
        "Beta",
        1,
    )
    assert beta["d_prime"]["value"] > 2 > abs(alpha["d_prime"]["value"])
    assert alpha["finding"]["verdict"] == "inconclusive"  # twenty answers show no equivalence


def test_a_paired_report_follows_the_system_not_the_side_and_agrees_with_the_export(host):
    host.open(small("paired", systems=3))
    for _ in range(6):
        listening_by_source(
            host,
            host.join(),
            lambda a, b: {"melody": "AB"[b < a], "structure": "AB"[b > a], "liking": "B"},
        )
    main = host.results()["main"]
    shares = {(m["first"], m["second"]): m["shares"]["all"] for m in main["matches"]}
    assert [row["melody"]["value"] for row in shares.values()] == [0, 0, 1]
    assert [row["structure"]["value"] for row in shares.values()] == [1, 1, 0]
    assert sorted(
        main["strengths"]["melody"], key=lambda s: -main["strengths"]["melody"][s]["value"]
    ) == ["Alpha", "Beta", "Human"]
    assert main["agreement"]["melody and structure"]["value"] == 0
    rows = [r for r in host.table("answers") if (r["kind"], r["question"]) == ("trial", "liking")]
    assert all(row["chosen"] == row["system_b"] for row in rows)
    met = [
        row["chosen"] == "Alpha" for row in rows if "Human" not in (row["system"], row["system_b"])
    ]
    assert shares["Alpha", "Beta"]["liking"]["value"] == approx(sum(met) / len(met))


def test_always_picking_what_played_second_shows_as_an_order_effect(host):
    host.open(small("paired"))
    for _ in range(8):
        person = host.join()
        listening_by_source(
            host,
            person,
            lambda *_, p=person: dict.fromkeys(
                ("melody", "structure", "liking"), "BA"[p.screen.get("first", 0)]
            ),
        )
    main = host.results()["main"]
    assert main["order"]["Played second, less played first"]["estimate"]["value"] == 1
    assert main["agreement"]["melody and structure and liking"]["value"] == 1


@pytest.mark.parametrize("design", ["turing", "paired"])
def test_the_report_is_one_safe_file_from_the_first_moment(host, design):
    hostile = "<img src=x onerror=alert(1)>"
    host.open(
        small(design)
        .replace("Stand-in tunes", hostile)
        .replace('name = "Alpha"', f'name = "{hostile}"')
    )
    assert "no usable answers yet" in html_of(host)
    for _ in range(3):
        host.join().go_on()
        html = html_of(host)
        assert "<svg" in html
        assert not re.search(r"<img|<script|<link|\bnan\b", html)
    assert "must not be quoted" in html
    assert "Interim" in html
    host.http.post(f"{host.url}/close")
    assert "Closed early" in html_of(host)


def test_only_a_rehearsal_is_marked_as_one(host):
    host.open(small(listening=1))
    assert "ehearsal" not in html_of(host)
    assert host.join().go_on("sound").screen["listen"] == 4


def test_exports_keep_ids_apart_from_answers_and_pay_apart_from_use(host):
    host.open(small(extra=PROLIFIC).replace('name = "Alpha"', "name = \"=cmd|' /C calc'!A0\""))
    host.join(prolific("careful")).go_on()
    host.join(prolific("one-slip")).go_on(attention={"source": "human"})
    sloppy = host.join(prolific("two-slips"))
    while sloppy.screen["kind"] != "end":
        given = sloppy.careful_answer()
        sloppy.send(given | {"known": not given["known"]} if "known" in given else given)
    host.join(prolific("unfinished"))
    payments = host.table("payments")
    assert [row["pay"] for row in payments] == ["approve", "approve", "review", "wait"]
    assert sloppy.screen["pseudonym"] not in repr(payments)
    assert [row["usable"] for row in host.table("participants")].count("True") == 1
    public = repr([host.table(name) for name in ("answers", "participants", "clips")]) + html_of(
        host
    )
    assert not any(row["participant_id"] in public for row in payments)
    assert "DONE42" not in public
    assert {row["system"] for row in host.table("answers")} == {"", "Human", "'=cmd|' /C calc'!A0"}
