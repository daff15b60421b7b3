"""A dress rehearsal: `python -m benchmarks.study_rehearsal [PARTICIPANTS [AT_ONCE]]`.

Scripted participants take a Turing test through the HTTP API, on Postgres and Redis on loopback.
The server has an admin secret and the default limits, and each script poses as its own address.
Some drop out, reload, submit twice or click carelessly, and the API is killed once. Then, as a
recruiter would, replacements are sent until every place is filled. The scripts tell the stand-in
tunes apart by their hashes, and answer with a planted effect: they are not listeners.
"""

import csv
import io
import json
import secrets
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from random import Random
from typing import Any

import httpx
import psutil
from sqlalchemy import select

from benchmarks.report import Figure
from benchmarks.study_crowd import open_study, right_answers, study_file
from benchmarks.study_script import CODE, Script
from benchmarks.study_simulation import true_share
from tests.stack import Stack, free_port, new_database, postgres_server, redis_server
from topline.settings import Settings
from topline.store.database import Database, open_database
from topline.store.participants import answers, participants
from topline.study.statistics.power import SPREAD

LOG_ODDS = {"Human": 0.8, "Alpha": 0.8, "Beta": 0.0}  # of being judged human
IDLE = 60  # seconds
REPORT = Path("build/study-rehearsal.html")
SETTINGS = f"""
[clips]
seconds = 3
[recruiting]
recruiter = "prolific"
idle_minutes = {IDLE / 60}
codes = {{ completed = "{CODE}" }}
[analysis]
margin = 0.1
effect = 0.1
[rehearsal]
listening = 0.02
"""


def rehearse(people: int, at_once: int) -> Iterator[Figure]:
    with ExitStack() as running:
        home, port = running.enter_context(tempfile.TemporaryDirectory()), free_port()
        url = new_database(running.enter_context(postgres_server()))
        db = open_database(Settings.model_validate({"home": home, "database_url": url}))
        running.callback(db.engine.dispose)
        study_id = open_study(db, study_file("turing", 3, f"participants = {people}{SETTINGS}"))
        environment = {"TOPLINE_HOME": home, "TOPLINE_DATABASE_URL": url}
        environment["TOPLINE_BROKER_URL"] = running.enter_context(redis_server())
        secret = environment["TOPLINE_ADMIN_SECRET"] = secrets.token_hex(16)
        environment |= {"TOPLINE_TRUSTED_PROXIES": "127.0.0.1", "TOPLINE_LOG_LEVEL": "WARNING"}
        stack = running.enter_context(Stack(environment, ("study",), port))
        address = f"{stack.url}/v1/studies/{study_id}"
        admin = running.enter_context(httpx.Client(base_url=address, timeout=120))
        admin.headers["Authorization"] = f"Bearer {secret}"
        chances, scripts = _planted(_table(admin, "clips")), list[Script]()
        right_answers()

        def send(count: int) -> Iterator[None]:
            new = [Script(port, study_id, len(scripts) + n, chances) for n in range(count)]
            scripts.extend(new)
            with ThreadPoolExecutor(at_once) as crowd:
                yield from crowd.map(Script.take_part, new)

        for done, _ in enumerate(send(people)):
            if done == people // 3:
                stack.api.kill()
                stack.api.wait()
                stack.api = stack.start("serve", "--port", str(port))
        yield Figure("scripted participants", len(scripts))
        yield from _balance(admin.get("report.json").json(), filled=False)
        while missing := people - admin.get("report.json").json()["usable"]:
            if missing < 0 or len(scripts) > 2 * people:
                break
            time.sleep(IDLE / 4)  # a recruiter, too, takes a while to notice that someone has left
            list(send(missing))
        yield Figure("with replacements", len(scripts))
        yield from _balance(admin.get("report.json").json(), filled=True)
        yield from _storage(db, admin, scripts)
        yield from _effects(admin.get("report.json").json())
        yield Figure(
            "the API's memory",
            psutil.Process(stack.api.pid).memory_info().rss / 1e6,
            "MB",
            at_most=200,
        )
        REPORT.parent.mkdir(exist_ok=True)
        REPORT.write_bytes(admin.get("report.html").content)


def _table(admin: httpx.Client, name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(admin.get(f"{name}.csv").content.decode("utf-8-sig"))))


def _planted(clips: list[dict[str, str]]) -> dict[str, float]:
    """For each clip's hash, the log-odds that an average script takes it for human."""
    random = Random(1)
    return {clip["sha256"]: random.gauss(LOG_ODDS[clip["system"]], SPREAD) for clip in clips}


def _storage(db: Database, admin: httpx.Client, scripts: list[Script]) -> Iterator[Figure]:
    with db.read() as connection:
        people = connection.execute(select(participants)).all()
        rows = select(participants.c.recruiter_id, answers.c.step, answers.c.given).join(answers)
        stored = Counter(
            (who, step, _canonical(json.loads(g))) for who, step, g in connection.execute(rows)
        )
    acknowledged = Counter(
        (script.name, step, _canonical(given))
        for script in scripts
        for step, given in script.acknowledged
    )
    for event, count in sorted(sum((script.events for script in scripts), Counter[str]()).items()):
        yield Figure(event, count)
    yield Figure("acknowledged answers", acknowledged.total())
    yield Figure("  lost", (acknowledged - stored).total(), at_most=0)
    yield Figure("  doubled, or stored unacknowledged", (stored - acknowledged).total(), at_most=0)
    exported = sum(row["question_order"] == "1" for row in _table(admin, "answers"))
    yield Figure(
        "  missing from the export, or extra", abs(exported - acknowledged.total()), at_most=0
    )
    yield Figure("participants stored twice", len(people) - len(scripts), at_most=0)
    flagged = {person.recruiter_id for person in people if person.flags}
    careless = {script.name for script in scripts if script.careless and script.finished}
    yield Figure("careless finishers", len(careless))
    yield Figure("  not flagged", len(careless - flagged), at_most=0)
    yield Figure("careful finishers flagged", len(flagged - careless), at_most=0)


def _canonical(given: dict[str, Any]) -> str:
    return json.dumps(given, sort_keys=True)


def _balance(results: dict[str, Any], filled: bool) -> Iterator[Figure]:
    """Nobody can tell who will leave, so single clips are level only once they are replaced."""
    main, (fewest, most) = results["main"], results["cells"]
    heard = [share["n"] + main["known"][name] for name, share in main["judged_human"].items()]
    yield Figure("  usable finishers", results["usable"])
    yield Figure(
        "  most less least heard system", 100 * (max(heard) / min(heard) - 1), "%", at_most=2
    )
    goal = max(1, 0.02 * most) if filled else None
    yield Figure("  most less least heard clip", most - fewest, "answers", at_most=goal)


def _effects(results: dict[str, Any]) -> Iterator[Figure]:
    for contrast in results["main"]["contrasts"][:2]:
        estimate, second = contrast["finding"]["estimate"], contrast["second"]
        planted = true_share(LOG_ODDS["Human"]) - true_share(LOG_ODDS[second])
        yield Figure(f"planted effect, Human − {second}: {contrast['finding']['verdict']}", planted)
        yield Figure("  its interval's lower end", estimate["low"], at_most=round(planted, 4))
        yield Figure("  its upper end", estimate["high"], at_least=round(planted, 4))


def main(people: int = 1000, at_once: int = 100) -> int:
    print("A rehearsal with scripts. These are not listeners' results.", flush=True)
    missed = False
    for figure in rehearse(people, at_once):
        print(figure, flush=True)
        missed |= "MISSED" in str(figure)
    print(f"The report is in {REPORT}.")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
