import re
from collections import Counter

import httpx
import pytest
from playwright.sync_api import expect

from benchmarks.study_crowd import as_instructed, open_study, right_answers, tune
from tests.browser.checks import assert_accessible, assert_reachable, downloaded
from tests.browser.chromium import NARROW, WIDE
from tests.stack import wait_until
from tests.study.host import PROLIFIC, small
from topline.music.corpus import CorpusSong
from topline.settings import Settings
from topline.store.corpora import add_songs
from topline.store.database import open_database
from topline.study.examples import example


@pytest.fixture
def store(embedded):
    database = open_database(Settings(home=embedded.environment["TOPLINE_HOME"]))
    yield database
    database.engine.dispose()


@pytest.fixture
def admin(embedded):
    with httpx.Client(base_url=embedded.url, timeout=90) as http:
        yield http


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


class Visitor:
    """Takes part by the page alone. The API is asked only what the page is showing."""

    def __init__(self, page, admin, link):
        self.page, self.admin = page, admin
        page.goto(link)
        expect(page.get_by_text("Do you agree?")).to_be_visible()
        self.headers = {"X-Participant-Token": page.evaluate("history.state.token")}

    @property
    def screen(self):
        return self.admin.get("/v1/participation", headers=self.headers).json()

    def go_on(self, until="end"):
        while (screen := self.screen)["kind"] != until:
            self.search(screen) if "task" in screen else self.answer(screen)
            self.wait_beyond(screen)

    def wait_beyond(self, screen):
        expect(self.page.locator("#screen")).not_to_have_attribute("data-step", str(screen["step"]))

    def answer(self, screen):
        page, sounds, wanted = self.page, screen.get("sounds", []), {}
        for turn in range(len(sounds)):
            expect(button(page, "Next")).to_be_disabled()
            side = (screen.get("first", 0) + turn) % len(sounds)
            page.locator(".players button").nth(side).click()
            if turn + 1 < len(sounds):
                expect(page.locator(".players button").nth(1 - side)).to_be_enabled()
        if screen["kind"] == "sound":
            wanted = right_answers()[self.admin.get(sounds[0], headers=self.headers).content]
        elif screen["kind"] == "attention":
            wanted = as_instructed(screen)
        for question in screen["questions"]:
            name, controls = question["name"], page.locator(f"#screen [name={question['name']}]")
            if question["kind"] == "tick":
                controls.set_checked(wanted.get(name, False))
            elif question["kind"] == "text":
                controls.fill("<b>fine</b>")
            else:
                usual = question["options"][0 if name == "consent" else -1][0]
                value = question["text"][-2] if name == "check" else wanted.get(name, usual)
                controls.and_(page.locator(f"[value='{value}']")).check()
        button(page, "Next").click()

    def search(self, screen):
        page = self.page
        button(page, "Start").click()
        expect(page.get_by_text("Choices: 0 of at least 1")).to_be_visible()
        expect(page.get_by_role("slider")).to_have_count(int(screen["task"]["slider"]))
        expect(button(page, "I have found my melody")).to_be_disabled()
        page.locator(".candidate").first.click()
        button(page, "Next four").click()
        expect(page.get_by_text("Choices: 1 of at least 1")).to_be_visible()
        button(page, "I have found my melody").click()


def upset(page, pattern):
    """Answer each request with a 429, then let it through and turn its reply into a 503."""
    tries = Counter()

    def answer(route):
        request = route.request
        tries[key := (request.method, request.url)] += 1
        if tries[key] % 3 == 0:
            return route.continue_()
        status = 429 if tries[key] % 3 == 1 else 503
        if status == 503:
            route.fetch()
        return route.fulfill(status=status, headers={"Retry-After": "0.05"}, json={"detail": "no"})

    page.route(pattern, answer)
    return tries


def assert_only_upset(console):
    assert {re.search(r"status of (\d+)", message)[1] for message in console} == {"429", "503"}
    console.clear()


def brief(design, **options):
    file = small(design, screening="practice = 0\nattention_checks = 1", **options)
    return file.replace("trials = 4", "trials = 2")


@pytest.mark.parametrize("width", [NARROW])
def test_a_phone_completes_a_turing_test_at_full_length_across_a_reload_and_a_second_tab(
    page, store, admin, console
):
    study = open_study(store, brief("turing", extra=PROLIFIC, listening=1))
    link = f"/study/{study}?PROLIFIC_PID=ann&STUDY_ID=s&SESSION_ID=one"
    visitor = Visitor(page, admin, link)
    visitor.go_on("trial")
    heading = page.locator("h1").inner_text()
    page.reload()
    expect(page.locator("h1")).to_have_text(heading)
    button(page, "Play").click()
    expect(button(page, "Next")).to_be_enabled()
    assert_accessible(page, ("dark", "light"))
    assert_reachable(page)

    stale, visitor.page = page, page.context.new_page()
    visitor.page.goto(link)
    visitor.go_on()
    expect(visitor.page.get_by_text("DONE42")).to_be_visible()
    back = visitor.page.get_by_role("link", name="Return to your recruiter")
    expect(back).to_have_attribute(
        "href", "https://app.prolific.com/submissions/complete?cc=DONE42"
    )
    button(stale, "I heard nothing").click()
    expect(stale.get_by_text("DONE42")).to_be_visible()
    assert ["409" in message for message in console] == [True]
    console.clear()
    results = admin.get(f"/v1/studies/{study}/report.json").json()
    assert (results["usable"], results["main"]["answers"], results["rehearsal"]) == (1, 2, False)


@pytest.mark.parametrize("width", [NARROW])
def test_refusals_and_lost_replies_neither_lose_nor_double_an_answer(page, store, admin, console):
    study = open_study(store, brief("turing", listening=0.05))
    tries = upset(page, re.compile("/v1/participation"))
    Visitor(page, admin, f"/study/{study}").go_on()
    expect(page.get_by_text("Your answers are safely stored")).to_be_visible()
    assert set(tries.values()) == {3}
    assert_only_upset(console)
    results = admin.get(f"/v1/studies/{study}/report.json").json()
    assert (results["statuses"], results["main"]["answers"]) == ({"finished": 1}, 2)


@pytest.mark.parametrize("width", [WIDE])
def test_a_researcher_makes_a_paired_study_takes_part_and_watches_the_report(page, admin, console):
    page.goto("/admin/studies")
    box = page.get_by_label("Study file")
    box.fill(example("models").replace("trials", "trails"))
    button(page, "Check power and cost").click()
    expect(page.get_by_role("alert")).to_contain_text("trails: There is no such option")
    console.clear()
    file = (
        example("models")
        .replace("Topline's two models", "<i>Two</i>")
        .replace("trials = 5", "trials = 2")
    )
    file = file.replace("songs = 16", "songs = 4").replace("seconds = 15", "seconds = 4")
    box.fill(
        file.replace("[analysis]", "[rehearsal]\nlistening = 0.05\n[analysis]\nleast_seconds = 0")
    )
    button(page, "Check power and cost").click()
    expect(page.get_by_text("only 4 distinct songs")).to_be_visible()
    assert_accessible(page)
    button(page, "Create the study").click()
    button(page, "Open the study").click()
    link = page.get_by_label("Link for participants")
    expect(link).to_be_visible()

    tab = page.context.new_page()
    tab.on("pageerror", lambda error: console.append(error.stack))
    Visitor(tab, admin, link.input_value()).go_on()
    tab.close()
    expect(page.locator("#report h1")).to_have_text("Rehearsal: <i>Two</i>")
    expect(page.locator("#report")).to_contain_text("1 usable participant of")
    expect(page.locator("#report svg").first).to_be_visible()
    assert_accessible(page, ("dark", "light"))
    assert b"Bradley" in downloaded(page, button(page, "Report"))[1]
    assert downloaded(page, button(page, "Answers"))[1].count(b",trial,") == 6
    button(page, "Close the study").click()
    expect(page.get_by_text("Closed · 1 of 30 usable")).to_be_visible()


@pytest.mark.parametrize("width", [NARROW])
def test_a_phone_completes_a_tool_study(page, store, admin):
    file = example("tool").replace("least_rounds = 25", "least_rounds = 1")
    study = open_study(
        store, file.replace("practice = 1", "practice = 0") + "[rehearsal]\nlistening = 0.05"
    )
    visitor = Visitor(page, admin, f"/study/{study}")
    visitor.go_on("ratings")
    assert_accessible(page)
    visitor.go_on()
    results = admin.get(f"/v1/studies/{study}/report.json").json()
    assert results["broke_rule"] == {"attention": 0, "rounds": 0, "method": 0, "same": 1}
    assert [mean for mean, _ in results["without_exclusions"]["index"]["values"]] == [100, 100]
    page.on("dialog", lambda dialog: dialog.accept())
    button(page, "Delete my answers").click()
    expect(page.get_by_text("Your answers have been deleted.")).to_be_visible()


@pytest.mark.parametrize("width", [NARROW])
def test_the_game_tells_who_wrote_the_melody_and_counts_a_repeated_guess_once(
    page, store, admin, console
):
    with store.write() as connection:
        add_songs(connection, "free", [CorpusSong("<b>Mine</b>", "train", tune("mine"))])
    admin.post("/v1/game/songs", json={"corpus": "free", "clips": {"seconds": 4}})
    try:
        wait_until(lambda: admin.get("/v1/game").json()["available"])
        upset(page, re.compile("/v1/game/rounds"))
        page.goto("/game")
        expect(button(page, "A person")).to_be_disabled()
        button(page, "Play").click()
        button(page, "A person").click()
        right = page.get_by_text("Right! A person wrote it: <b>Mine</b>.")
        expect(
            right.or_(page.get_by_text("Not this time. The model topline wrote it."))
        ).to_be_visible()
        assert_accessible(page)
        button(page, "Next melody").click()
        expect(button(page, "A person")).to_be_disabled()
        expect(page.locator("#reveal")).to_be_empty()
        assert [deck["guesses"] for deck in admin.get("/v1/game/songs").json()] == [1]
        assert_only_upset(console)
    finally:
        admin.delete("/v1/game/songs", params={"corpus": "free"})
