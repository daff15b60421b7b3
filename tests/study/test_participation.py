import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from tests.study.host import PROLIFIC, Host, prolific, small
from topline.store.participants import answers, participants
from topline.store.schema import metadata, new_id, now


def stored(db, *columns):
    with db.read() as connection:
        return connection.execute(select(*columns)).all()


def test_the_steps_come_in_order_and_the_code_only_after_the_last_answer(host):
    person = host.open(small(extra=PROLIFIC, screening="headphones = true")).join(prolific("ann"))
    kinds = []
    while person.screen["kind"] != "end":
        assert "DONE42" not in json.dumps(person.screen)
        kinds.append(person.screen["kind"])
        person.send(person.careful_answer())
    assert kinds[:10] == ["consent", "sound", *["headphones"] * 6, "expertise", "practice"]
    assert sorted(kinds[10:]) == ["attention"] * 2 + ["trial"] * 4
    assert len(stored(host.db, answers)) == len(kinds)
    assert person.screen["text"] == "That was all."
    assert person.screen["redirect"] == "https://app.prolific.com/submissions/complete?cc=DONE42"


def test_the_server_enforces_listening_time(host):
    person = host.open(small("paired", listening=0.1)).join()
    person.send({"consent": "yes"})
    given = person.careful_answer()
    time.sleep(0.4)
    person.send(given)
    person.send({"expertise": "low"})
    given = dict.fromkeys(("melody", "structure", "liking"), "A")
    time.sleep(0.4)
    assert "play each sound" in person.send(given).text
    started = now()
    person.get(person.screen["sounds"][0])
    assert "play each sound" in person.send({"silent": True}).text
    person.get(person.screen["sounds"][1])
    while (reply := person.send(given)).status_code == 409:
        assert reply.headers["Retry-After"] == "1"
    assert reply.status_code == 200
    assert now() - started >= timedelta(seconds=0.4)


def test_steps_cannot_be_skipped_or_heard_ahead_and_a_bad_answer_loses_nothing(host):
    person = host.open(small()).join().go_on("trial")
    screen, given = person.screen, person.careful_answer()
    step = screen["step"]
    assert person.send(given, step + 1).status_code == 409
    assert person.send(given, -1).status_code == 409
    assert person.get(f"/v1/participation/steps/{step + 1}/sounds/0").status_code == 409
    assert person.get(f"/v1/participation/steps/{step}/sounds/1").status_code == 404
    assert person.post(f"steps/{step}/search").status_code == 404
    for wrong in ({"source": "cat"}, {"confidence": None}, {"known": "yes"}, {"extra": 1}):
        assert person.send(given | wrong).status_code == 422
    assert person.get("/v1/participation").json() == screen


def test_an_answer_sent_by_many_tabs_at_once_is_stored_once(db, http):
    person = Host(db, http).open(small()).join().go_on("trial")
    step, given = person.screen["step"], person.careful_answer()
    with ThreadPoolExecutor(6) as tabs:
        replies = list(tabs.map(lambda _: person.send(given, step), range(6)))
    assert {(reply.status_code, reply.json()["step"]) for reply in replies} == {(200, step + 1)}
    assert person.send(given | {"known": not given["known"]}, step).status_code == 409
    assert [json.loads(g) for s, g in stored(db, answers.c.step, answers.c.given) if s == step] == [
        given
    ]


def test_simultaneous_arrivals_get_one_participation_and_one_place_each(db, http):
    host = Host(db, http).open(small(extra=PROLIFIC))
    with ThreadPoolExecutor(12) as crowd:
        people = list(crowd.map(lambda n: host.join(prolific(f"w{n // 2}")), range(12)))
        assert len({person.token for person in people}) == 6
        list(crowd.map(lambda person: person.go_on("practice"), people[::2]))
    assert sorted(place for (place,) in stored(db, participants.c.place)) == list(range(6))


def test_the_places_of_drop_outs_and_the_careless_are_filled_again(db, http):
    host = Host(db, http).open(small(people=4))
    host.join().go_on("trial")
    host.join().go_on(attention={"source": "human"})
    with db.write() as connection:
        connection.execute(update(participants).values(seen_at=now() - timedelta(minutes=6)))
    for _ in range(4):
        host.join().go_on()
    assert sorted(int(p["place"]) for p in host.table("participants") if p["usable"] == "True") == [
        0,
        1,
        2,
        3,
    ]
    assert host.summary()["people"] == {"usable": 4, "excluded": 1, "live": 1}
    assert host.results()["cells"] == [1, 2]
    assert "full" in host.arrive().text


def test_a_submission_or_a_token_resumes_but_never_an_id_alone(host):
    first = host.open(small(extra=PROLIFIC)).join(prolific("ann")).go_on("trial")
    assert host.join(prolific("ann")).screen == first.screen
    assert host.join(prolific("ann", "another"), first.token).screen == first.screen
    assert host.arrive(prolific("ann", "guessed")).status_code == 409
    assert host.arrive(prolific("ann", "ann")).status_code == 409
    assert host.arrive({"PROLIFIC_PID": "ann"}).status_code == 422
    assert host.arrive(prolific("{{%PROLIFIC_PID%}}")).status_code == 422
    assert host.join(prolific("bob"), first.token).token != first.token
    first.go_on()
    assert host.join(prolific("ann")).screen["code"] == "DONE42"
    stranger = {"X-Participant-Token": new_id()}
    assert host.http.get("/v1/participation", headers=stranger).status_code == 404


def test_any_recruiter_that_passes_an_id_gets_its_redirect(host):
    recruiting = """[recruiting]\nrecruiter = "other"\nid_parameter = "worker"
        redirect = "https://panel.example/done?who={participant}" """
    host.open(small(extra=recruiting))
    assert host.summary()["link"].endswith("?worker={participant}")
    person = host.join({"worker": "a+b@c"})
    assert host.arrive({"worker": "a+b@c"}).status_code == 409
    assert person.go_on().screen["redirect"] == "https://panel.example/done?who=a%2Bb%40c"
    refuser = host.join({"worker": "no"}).go_on(consent={"consent": "no"})
    assert "redirect" not in refuser.screen


@pytest.mark.parametrize(
    ("changes", "outcome", "code"),
    [
        ({"consent": {"consent": "no"}}, "no_consent", "NOPE"),
        ({"sound": {"beeps": "1"}}, "incompatible_device", "DEAF"),
        ({"headphones": {"quietest": "1"}}, "screened_out", None),
    ],
)
def test_whoever_is_turned_away_gets_no_place_and_not_the_completion_code(
    host, changes, outcome, code
):
    host.open(small(extra=PROLIFIC, screening="headphones = true"))
    person = host.join(prolific("ann")).go_on(**changes)
    assert (person.screen["outcome"], person.screen.get("code")) == (outcome, code)
    assert stored(host.db, participants.c.place) == [(None,)]
    assert person.send({"expertise": "low"}).status_code == 409


def test_the_sound_check_can_be_tried_again(host):
    person = host.open(small()).join().go_on("sound")
    person.listen()
    assert "once more" in person.send({"silent": True}).json()["text"]
    assert person.go_on().screen["outcome"] == "finished"


def test_pilots_stay_apart(host):
    host.open(small(extra=PROLIFIC))
    assert host.arrive({"pilot": "guess"}).status_code == 403
    pilot = host.join({"pilot": host.summary()["pilot_link"].split("=")[1]}).go_on()
    assert "DONE42" not in json.dumps(pilot.screen)
    host.join(prolific("ann")).go_on("trial")
    assert stored(host.db, participants.c.place) == [(0,), (0,)]
    assert (host.results()["usable"], host.results(pilot=True)["usable"]) == (0, 1)
    assert pilot.screen["pseudonym"] not in {row["participant"] for row in host.table("answers")}


@pytest.mark.parametrize("design", ["turing", "paired"])
def test_nothing_that_the_browser_receives_tells_the_source(host, design):
    """Only the sound's bytes may differ between systems: all else is a function of the step."""
    host.open(small(design, systems=3, screening="practice = 0\nattention_checks = 0"))
    seen, sounds = {}, set()
    for _ in range(6):
        person = host.join().go_on("trial")
        person.received[:] = person.received[-1:]
        for reply in person.go_on().received[:-1]:
            body = len(reply.content)
            if reply.headers["content-type"] == "audio/mpeg":
                sounds.add(reply.content)
            else:
                # These two are drawn at random, whatever plays.
                screen = reply.json() | {"first": 0}
                body = json.dumps(
                    screen | {"questions": sorted(map(json.dumps, screen["questions"]))},
                    sort_keys=True,
                )
            headers = dict(reply.headers)
            del headers["x-request-id"]  # drawn before the route runs
            if not isinstance(body, int):
                del headers["content-length"]
            seen.setdefault(reply.url.path, set()).add((body, tuple(headers.items())))
    assert len(sounds) >= 20
    assert all(len(replies) == 1 for replies in seen.values())
    assert len({len(sound) for sound in sounds}) == 1
    assert not any(word in repr(seen) for word in ("Alpha", "Beta", "Human", "tune ", "etag"))


def everything_in(db):
    return repr(
        [
            stored(db, *(c for c in table.c if c.name != "audio"))
            for table in metadata.tables.values()
            if table.name.startswith("study")
        ]
    )


def test_no_address_is_stored_and_a_participant_can_be_forgotten(db, http):
    host = Host(db, http).open(small(extra=PROLIFIC, people=2))
    ann, bob = (host.join(prolific(name)).go_on() for name in ("annabel", "bob"))
    assert host.results()["usable"] == 2
    assert "203.0.113." not in everything_in(db)
    assert host.http.post(f"{host.url}/forget", json={"participant": "annabel"}).status_code == 200
    assert not any(
        trace in everything_in(db) for trace in ("annabel", ann.token, ann.screen["pseudonym"])
    )
    assert {row["participant"] for row in host.table("answers")} == {bob.screen["pseudonym"]}
    assert host.results()["usable"] == 1
    assert host.http.post(f"{host.url}/forget", json={"participant": "annabel"}).status_code == 404
    host.join(prolific("cy")).go_on()
    assert sorted(stored(db, participants.c.place)) == [(0,), (1,)]


def test_withdrawing_deletes_the_answers_but_allows_no_second_go(host):
    person = host.open(small(extra=PROLIFIC)).join(prolific("ann")).go_on()
    assert person.post("withdrawal").json()["outcome"] == "withdrawn"
    assert host.table("answers") == []
    assert host.join(prolific("ann")).screen["kind"] == "end"


def test_a_finisher_who_withdraws_is_still_paid_and_one_who_had_not_finished_is_not(host):
    finisher = host.open(small(extra=PROLIFIC)).join(prolific("ann")).go_on()
    leaver = host.join(prolific("bob")).go_on("trial")
    codes = [person.post("withdrawal").json().get("code") for person in (finisher, leaver)]
    assert codes == ["DONE42", None]
    assert [row["pay"] for row in host.table("payments")] == ["approve", "review"]
