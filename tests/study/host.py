"""An API in this process over a real database, and people who take part through it."""

import csv
import io
from random import Random

from benchmarks.study_crowd import as_instructed, at_random, open_study, right_answers, study_file
from topline.api.waiting import Waiter
from topline.jobs.stage import work_batch
from topline.store.schema import new_id
from topline.study import tasks

PROLIFIC = """
[recruiting]
recruiter = "prolific"
codes = { completed = "DONE42", no_consent = "NOPE", incompatible_device = "DEAF" }
"""


def small(design="turing", extra="", systems=2, people=50, listening=0, screening=""):
    rehearsal = f"[rehearsal]\nlistening = {listening}" if listening < 1 else ""
    settings = f"""participants = {people}\ntrials = 4\n[clips]\nsongs = 7\nseconds = 2
        [analysis]\nleast_seconds = 0\n[screening]\n{screening}\n{rehearsal}\n{extra}"""
    return study_file(design, systems, settings)


def prolific(name, session=None):
    return {"PROLIFIC_PID": name, "STUDY_ID": "s1", "SESSION_ID": session or f"of-{name}"}


class Host:
    def __init__(self, db, http):
        self.db, self.http = db, http
        http.app.state.db, http.app.state.waiter = db, Waiter(db)
        # A request that waits for a worker does that worker's job.
        db.announce = lambda queue: queue == "report" and work_batch(db, tasks.stages(db)[0])

    def open(self, file):
        self.study = open_study(self.db, file)
        self.url = f"/v1/studies/{self.study}"
        return self

    def arrive(self, link=None, token=None):
        arrival = {"study": self.study, "token": token or new_id(), "link": link or {}}
        return self.http.post("/v1/participation", json=arrival)

    def join(self, link=None, token=None):
        reply = self.arrive(link, token)
        assert reply.status_code == 200, reply.text
        return Participant(self.http, **reply.json())

    def summary(self):
        return self.http.get(self.url).json()

    def results(self, **query):
        return self.http.get(f"{self.url}/report.json", params=query).json()

    def table(self, name, **query):
        content = self.http.get(f"{self.url}/{name}.csv", params=query).content
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


class Participant:
    def __init__(self, http, token, screen):
        self.http, self.token, self.screen = http, token, screen
        self.headers = {"X-Participant-Token": token}
        self.random, self.received = Random(token), []

    def get(self, url):
        self.received.append(self.http.get(url, headers=self.headers))
        return self.received[-1]

    def listen(self):
        return [self.get(url).content for url in self.screen.get("sounds", [])]

    def post(self, path, body=None):
        reply = self.http.post(f"/v1/participation/{path}", json=body, headers=self.headers)
        self.received.append(reply)
        if reply.status_code == 200:
            self.screen = reply.json()
        return reply

    def send(self, given, step=None):
        return self.post(f"steps/{self.screen['step'] if step is None else step}/answer", given)

    def careful_answer(self):
        kind, sounds = self.screen["kind"], self.listen()
        if kind in ("sound", "headphones"):
            return right_answers()[sounds[0]]
        if kind == "attention":
            return as_instructed(self.screen)
        return {"consent": "yes"} if kind == "consent" else at_random(self.screen, self.random)

    def go_on(self, until="end", **changes):
        """`changes` gives, for a kind of step, values to put in place of the careful ones."""
        while self.screen["kind"] != until:
            reply = self.send(self.careful_answer() | changes.get(self.screen["kind"], {}))
            assert reply.status_code == 200, reply.text
        return self
