"""Taking part, step by step. Each call is one transaction, with the participant's row locked."""

import json
from collections.abc import Mapping
from math import inf
from typing import Any

import msgspec
from sqlalchemy import Connection

from topline.store import participants as store
from topline.store.clips import clip_audio
from topline.store.schema import now
from topline.store.studies import find_study
from topline.study.assignment import next_place
from topline.study.design import Design, parse_design
from topline.study.exclusions import Answer, broken_rules, failed_checks
from topline.study.questions import checked_answer
from topline.study.refusals import ConflictError, MissingError, TooSoonError
from topline.study.screens import Screen, listening_seconds, screen_of
from topline.study.searching import start_search, task_record
from topline.study.steps import Given, Step, at_place, read_given, read_plan

_HEADPHONE_SLIPS = 1  # allowed in six


class Visit:
    """One request of one participant."""

    def __init__(self, connection: Connection, token: str) -> None:
        person = store.lock_participant(connection, token)
        if not person:
            raise MissingError("token", "this participation does not exist, or has been deleted")
        self.connection, self.person = connection, person
        self.design: Design = parse_design(person.file)
        self.plan, self._songs = read_plan(person.plan), person.songs

    def screen(self) -> Screen:
        return screen_of(self.design, self.plan, self.person)

    def sound(self, number: int, side: int) -> bytes:
        """The listening time runs from the first sound that is handed out."""
        sounds = self._current(number).sounds
        if not 0 <= side < len(sounds):
            raise MissingError("sound", "this step has no such sound")
        fetched = self.person.fetched | 1 << side
        self._change(fetched=fetched, started_at=self.person.started_at or now())
        return clip_audio(self.connection, self.person.study_id, sounds[side])

    def start_search(self, number: int) -> None:
        if self._current(number).kind not in ("practice", "task") or not self.design.tool:
            raise MissingError("step", "this step has no search")
        if not self.person.search_id:
            self._change(
                search_id=start_search(self.connection, self.design.tool), started_at=now()
            )

    def answer(self, number: int, sent: Mapping[str, object]) -> None:
        """Store an answer and move on. Sending the same one again does nothing."""
        if 0 <= number < self.person.step:
            self._check_repeat(number, sent)
            return
        step, person = self._current(number), self.person
        given = checked_answer(self.design, step, sent)
        seconds = (now() - (person.started_at or person.seen_at)).total_seconds()
        if step.sounds:
            if person.fetched != (1 << len(step.sounds)) - 1:
                raise ConflictError("step", "play each sound before you answer")
            seconds -= len(step.sounds) * listening_seconds(self.design, step)
            if seconds < 0:
                raise TooSoonError(-seconds)
        elif self.design.tool and step.kind in ("practice", "task"):
            if not person.search_id:
                raise ConflictError("step", "start the search first")
            tool, search = self.design.tool, person.search_id
            given = task_record(self.connection, tool, step, search, person.started_at)
        store.add_answer(self.connection, person.id, number, json.dumps(given), seconds)
        onward = {"step": number + 1, "fetched": 0, "started_at": None, "search_id": None}
        self._change(**onward | self._consequences(number, given))

    def answers(self) -> list[Answer]:
        rows = store.answers_by(self.connection, self.person.id)
        return [Answer(self.plan[row.step], read_given(row.given), row.seconds) for row in rows]

    def _current(self, number: int) -> Step:
        if self.person.status != "live" or number != self.person.step:
            raise ConflictError("step", f"step {number} is not the current one; fetch that again")
        return self.plan[number]

    def _check_repeat(self, number: int, sent: Mapping[str, object]) -> None:
        given = checked_answer(self.design, self.plan[number], sent)
        rows = store.answers_by(self.connection, self.person.id)
        stored = [read_given(row.given) for row in rows if row.step == number]
        if not (stored and given.items() <= stored[0].items()):
            raise ConflictError("step", f"step {number} already has another answer, which stands")

    def _consequences(self, number: int, given: Given) -> dict[str, Any]:
        step = self.plan[number]
        failed = step.is_failed_by(given)
        if step.kind == "consent" and failed:
            return {"status": "no_consent"}
        if step.kind == "sound":
            beyond = max(i for i, other in enumerate(self.plan) if other.kind == "sound") + 1
            if not failed:
                return {"step": beyond}
            return {"status": "incompatible_device"} if number + 1 == beyond else {}
        if step.kind == "headphones" and failed:
            slips = sum(s.is_failed_by(g) for s, g, _ in self.answers() if s.kind == "headphones")
            return {"status": "screened_out"} if slips > _HEADPHONE_SLIPS else {}
        if step.kind == "expertise":
            return self._placed()
        return self._finished() if number + 1 == len(self.plan) else {}

    def _placed(self) -> dict[str, Any]:
        person, design = self.person, self.design
        find_study(self.connection, person.study_id, lock=True)  # arrivals take turns from here
        # Nothing is heard from someone who is searching.
        quiet = 60 * design.tool.minutes if design.tool else 0
        unfilled = [
            (number, (now() - seen_at).total_seconds() - quiet if seen_at else inf)
            for number, seen_at in store.unfilled_places(
                self.connection, person.study_id, person.pilot
            )
        ]
        made = store.count_places(self.connection, person.study_id, person.pilot)
        place = next_place(unfilled, made, design.participants, 60 * design.recruiting.idle_minutes)
        store.hold_place(self.connection, person, place)
        self.plan += at_place(design, json.loads(self._songs), place)
        return {"place": place, "plan": msgspec.json.encode(self.plan).decode()}

    def _finished(self) -> dict[str, Any]:
        answers = self.answers()
        if flags := broken_rules(self.design, answers):
            store.free_place(self.connection, self.person.id)
        else:
            store.hold_place(self.connection, self.person, self.person.place, filled=True)
        return {
            "status": "finished",
            "flags": ",".join(flags),
            "failed_checks": failed_checks(answers),
        }

    def _change(self, **columns: Any) -> None:
        self.person = store.update_participant(
            self.connection, self.person, seen_at=now(), **columns
        )
