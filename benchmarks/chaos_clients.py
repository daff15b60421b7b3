"""Clients that send a request again until it is acknowledged, and note what they were promised."""

import time
from collections.abc import Callable
from random import Random
from typing import Any

import httpx

from benchmarks.chaos_ledger import Entry
from benchmarks.chaos_worker import POISON
from benchmarks.study_crowd import at_random, right_answers, study_file, tune
from topline.export import export
from topline.store.schema import new_id

STUDY = study_file(
    "turing",
    2,
    """participants = 1000\ntrials = 3\n[clips]\nsongs = 3\nseconds = 2\n[rehearsal]\nlistening = 0
    [screening]\npractice = 0\nattention_checks = 0\n[analysis]\nleast_seconds = 0""",
)
Visit = Callable[[], object]
_WAIT = {"Prefer": "wait=10"}
_PATIENCE = 180  # seconds; longer than this counts as never


class Clients:
    def __init__(self, http: httpx.Client, secret: str, study: str) -> None:
        self.http, self.study, self.random = http, study, Random(0)
        self.admin = {"Authorization": f"Bearer {secret}"}
        self.promised: list[Entry] = []
        self.acknowledged: list[str] = []  # the kind of each request
        self.repeated: list[str] = []
        self.faults: list[str] = []
        self.coming: list[tuple[str, str]] = []  # addresses, each with the status it must reach
        key = self._ask("POST", "/v1/keys", self.admin, json={"name": "chaos"}).json()["key"]
        self.key = {"Authorization": f"Bearer {key}"}

    def crowd(self, requests: int, *extras: Visit) -> list[Visit]:
        """A mix in which every worker but `study` and `train` has something to do."""
        pairs = max(1, requests // 30)  # a search makes three requests, and a participant seven
        visits = [self.upload, self.audio, self.batch, *extras]
        visits += [self.song] * (requests - len(visits) - 1 - 10 * pairs)  # audio makes two
        visits += [self.search, self.take_part] * pairs
        self.random.shuffle(visits)
        return visits

    def collect(self) -> None:
        """Wait for the end of all that has been acknowledged."""
        while self.coming:
            self._ended(*self.coming.pop())

    def song(self, form: str = "verse:8 chorus:8") -> str:
        """Half of them wait, so that a dying API leaves stored requests unanswered."""
        headers = self.key | self.random.choice([_WAIT, {}])
        return self._owed(self._post("song", "/v1/songs", headers, json={"form": form})["id"])

    def batch(self, poisoned: bool = False) -> None:
        """Its songs are stored together, so a worker claims them together."""
        songs = [{"form": "verse:4", "title": f"No. {number}"} for number in range(5)]
        songs[2]["title"] = POISON if poisoned else "Harmless"
        batch = self._post("batch", "/v1/batches", self.key, json={"songs": songs})["id"]
        stored = self._ask("GET", f"/v1/batches/{batch}/songs", self.key).json()["items"]
        for asked, song in zip(songs, stored, strict=True):
            if asked["title"] == POISON:
                self._owed(song["id"], "failed", drafted=False)
            else:
                self._owed(song["id"])

    def upload(self) -> None:
        midi = export(tune(new_id()), "mid")
        song = self._post("upload", "/v1/songs/upload", self.key, content=midi)
        self._owed(song["id"], drafted=False)

    def audio(self) -> None:
        song = self.song("verse:2")
        self._ended(f"/v1/songs/{song}", "done")
        self._ask("GET", f"/v1/songs/{song}.mp3", self.key)
        self.acknowledged.append("audio")
        self.promised.append(("audio", f"{song}.mp3"))

    def search(self) -> None:
        shown = self._post("search", "/v1/searches", self.key, json={})
        address = f"/v1/searches/{shown['id']}"
        for number in (1, 2, 3):
            self.promised.append(("round", f"{shown['id']}:{number}"))
            shown = self._ended(address, "done")
            assert shown["round"] == number, shown
            if number < 3:
                choice = {"round": number, "candidate": shown["candidates"][number]["id"]}
                self._post("search", f"{address}/choices", self.key, json=choice)

    def take_part(self) -> None:
        arrival = {"study": self.study, "token": new_id()}
        joined = self._post("study", "/v1/participation", {}, json=arrival)
        screen, headers = joined["screen"], {"X-Participant-Token": joined["token"]}
        while screen["kind"] != "end":
            sounds = [self._ask("GET", url, headers).content for url in screen.get("sounds", [])]
            given = at_random(screen, self.random)
            if screen["kind"] in ("consent", "sound"):
                given = right_answers()[sounds[0]] if sounds else {"consent": "yes"}
            self.promised.append(("answer", f"{joined['token']}:{screen['step']}"))
            address = f"/v1/participation/steps/{screen['step']}/answer"
            screen = self._post("study", address, headers, json=given)

    def report(self) -> None:
        self._ask("GET", f"/v1/studies/{self.study}/report.json", self.admin)
        self.acknowledged.append("report")

    def train(self) -> None:
        files = [("files", (f"{n}.json", export(tune(f"tune {n}"), "json"))) for n in range(12)]
        address = "/v1/corpora/tunes/ingestions"
        self._ask("POST", address, self.admin | {"Prefer": "wait=60"}, files=files)
        options = {"name": "tuned", "corpora": ["tunes"], "epochs": 1}
        training = self._post("training", "/v1/models", self.admin, json=options)["id"]
        self.promised.append(("training", training))
        self.coming.append((f"/v1/trainings/{training}", "done"))

    def _owed(self, song: str, status: str = "done", drafted: bool = True) -> str:
        self.promised += [("song", song), *[("draft", song)] * drafted]
        self.coming.append((f"/v1/songs/{song}", status))
        return song

    def _ended(self, address: str, status: str) -> Any:
        deadline = time.monotonic() + _PATIENCE
        while time.monotonic() < deadline:
            resource = self._ask("GET", address, self.admin | _WAIT).json()
            if resource["status"] not in ("queued", "running"):
                if resource["status"] != status:
                    self.faults.append(f"{address} is {resource['status']}: {resource['error']}")
                return resource
        raise TimeoutError(f"{address} never ended")

    def _post(self, kind: str, address: str, headers: dict[str, str], **body: Any) -> Any:
        reply = self._ask("POST", address, headers | {"Idempotency-Key": new_id()}, **body)
        self.acknowledged.append(kind)
        return reply.json()

    def _ask(self, method: str, url: str, headers: dict[str, str], **body: Any) -> httpx.Response:
        """A refusal is in order only if it says when to come back."""
        deadline = time.monotonic() + _PATIENCE
        while time.monotonic() < deadline:
            try:
                reply = self.http.request(method, url, headers=headers, **body)
                if reply.is_success:
                    return reply
                if "Retry-After" not in reply.headers:
                    self.faults.append(f"{method} {url}: {reply.status_code} {reply.text[:200]}")
                    assert reply.is_server_error, self.faults[-1]
            except httpx.TransportError:
                pass
            self.repeated.append(url)
            time.sleep(0.5)
        raise TimeoutError(f"{method} {url} was never acknowledged")
