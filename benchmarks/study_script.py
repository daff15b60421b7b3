"""One scripted participant of the rehearsal, who knows only what a browser is told."""

import hashlib
import json
import time
from collections import Counter
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from ipaddress import ip_address
from math import exp
from random import Random
from typing import Any

from benchmarks.study_crowd import Screen, as_instructed, at_random, right_answers
from topline.store.schema import new_id
from topline.study.statistics.power import SPREAD

CODE = "REHEARSED"
_ADDRESSES = ip_address("198.18.0.1")  # kept for benchmarks; they stand only in a header
_API = "/v1/participation"
_DROPS_OUT, _CARELESS = 0.08, 0.08  # of participants
_RELOADS, _SUBMITS_TWICE = 0.02, 0.02  # of steps
_THINKING = 0.7  # seconds that a careful script takes over a trial
_PATIENCE = 120  # seconds for which it tries to reach the server


class Script:
    def __init__(self, port: int, study: str, number: int, log_odds: dict[str, float]) -> None:
        self.port, self.study, self.log_odds = port, study, log_odds
        self.name, self.random = f"script{number}", Random(number)
        self.address = str(_ADDRESSES + number)
        self.careless = self.random.random() < _CARELESS
        self.has_habit = self.random.random() < 0.5  # if careless: always the first option
        self.leaning = self.random.gauss(0, SPREAD)
        self.token, self.finished = "", False
        self.acknowledged: list[tuple[int, dict[str, Any]]] = []
        self.events: Counter[str] = Counter()
        self.line = HTTPConnection("127.0.0.1", port, timeout=_PATIENCE)

    def take_part(self) -> None:
        leaves_at = self.random.randrange(20) if self.random.random() < _DROPS_OUT else 99
        with closing(self.line):
            screen = self._join()
            while screen["kind"] != "end":
                assert CODE not in json.dumps(screen)
                if screen["step"] >= leaves_at:
                    self.events["drop-outs"] += 1
                    return
                if self.random.random() < _RELOADS:
                    self.events["reloads in a new browser"] += 1
                    assert self._join() == screen
                screen = self._answer(screen)
        assert screen["code"] == CODE
        self.finished = True

    def _join(self) -> Screen:
        link = {"PROLIFIC_PID": self.name, "STUDY_ID": "s", "SESSION_ID": f"visit-{self.name}"}
        joined = json.loads(self._ask(_API, {"study": self.study, "token": new_id(), "link": link}))
        self.token = joined["token"]
        screen: Screen = joined["screen"]
        return screen

    def _answer(self, screen: Screen) -> Screen:
        sounds = [self._ask(url) for url in screen.get("sounds", [])]
        thinks = screen["kind"] == "trial" and not self.careless
        time.sleep(screen.get("listen", 0) + _THINKING * thinks)
        given, url = self._decide(screen, sounds), f"{_API}/steps/{screen['step']}/answer"
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=_PATIENCE)) as other:
            twin = other if self.random.random() < _SUBMITS_TWICE else None
            self.events["double submits"] += twin is not None
            following: Screen = json.loads(self._ask(url, given, twin))
        self.acknowledged.append((screen["step"], given))
        return following

    def _decide(self, screen: Screen, sounds: list[bytes]) -> dict[str, Any]:
        if screen["kind"] == "consent":
            return {"consent": "yes"}
        if screen["kind"] == "sound":
            return right_answers()[sounds[0]]
        given = at_random(screen, self.random)
        if screen["kind"] == "expertise":
            return given
        if self.careless:
            return (
                {"source": "human", "confidence": "1", "known": False} if self.has_habit else given
            )
        if screen["kind"] == "attention":
            return as_instructed(screen)
        odds = exp(self.log_odds[hashlib.sha256(sounds[0]).hexdigest()] + self.leaning)
        source = "human" if self.random.random() < odds / (1 + odds) else "machine"
        return given | {"source": source, "known": self.random.random() < 0.01}

    def _ask(self, url: str, body: object = None, twin: HTTPConnection | None = None) -> bytes:
        """Try until the server answers. With a twin, two copies are in flight at once."""
        headers = {"Content-Type": "application/json", "X-Participant-Token": self.token}
        headers["X-Forwarded-For"] = self.address
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        lines = [self.line, twin] if twin else [self.line]
        deadline = time.monotonic() + _PATIENCE
        while time.monotonic() < deadline:
            try:
                for line in lines:
                    line.request(method, url, content, headers)
                replies = {(r.status, r.read()) for r in [line.getresponse() for line in lines]}
            except (OSError, HTTPException):
                replies = {(503, b"")}
            if not any(status in (429, 503) for status, _ in replies):
                [(status, reply)] = replies
                assert status == 200, (url, status, reply)
                return reply
            self.events["requests sent again"] += 1
            for line in lines:
                line.close()
            time.sleep(1)
        raise TimeoutError(f"the server did not answer {url}")
