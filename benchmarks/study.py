"""Listening studies: error rates over simulated studies, and the time that big reports take."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from random import Random

import msgspec
import numpy as np
from sqlalchemy import func, insert, select

from benchmarks.report import Figure
from benchmarks.study_crowd import at_random, open_study, study_file
from benchmarks.study_simulation import design_of, false_positives, findings, simulated, true_share
from topline.settings import Settings
from topline.store.database import Database, open_database
from topline.store.participants import answers, participants
from topline.store.schema import new_id, now
from topline.study.design import parse_design
from topline.study.exports import export_table
from topline.study.lifecycle import study_named
from topline.study.outlook import outlook_of
from topline.study.questions import questions_of
from topline.study.report.making import make_report
from topline.study.steps import at_place, screening

STUDIES = 1000
ANSWERS = 100_000


def run() -> Iterator[Figure]:
    yield from _error_rates()
    yield from _power()
    yield from _reports()


def _error_rates() -> Iterator[Figure]:
    for kind, systems, raters, songs, least in (
        ("turing", 2, 1000, 100, 3),
        ("turing", 3, 1000, 100, 3),
        ("turing", 2, 40, 20, 3),
        ("paired", 2, 500, 100, 3),
        ("paired", 2, 500, 20, 3),
        (
            "paired",
            3,
            30,
            16,
            None,
        ),  # with 100 answers to a test, the variance errs on the safe side
    ):
        design = design_of(kind, systems, raters, 10, songs)
        ours, by_holm, single, pooled = false_positives(design, STUDIES, 1)
        name = f"{kind}, {systems} systems, {raters} raters, {songs} songs"
        yield Figure(f"false positives: {name}", 100 * ours, "%", at_least=least, at_most=7)
        yield Figure(
            "  each test, before the correction", 100 * single, "%", at_least=least, at_most=7
        )
        yield Figure("  by Holm's correction", 100 * by_holm, "%")
        yield Figure("  by the pooled χ²", 100 * pooled, "%")


def _power() -> Iterator[Figure]:
    design, log_odds = design_of("turing", 2, 500, 10, 100), np.array([0.11, -0.11])
    effect = true_share(log_odds[0]) - true_share(log_odds[1])
    found = [findings(design, t)[0][0] for t in simulated(design, log_odds, STUDIES, 2)]
    asked = design.model_copy(
        update={"analysis": design.analysis.model_copy(update={"effect": effect})}
    )
    predicted = outlook_of(asked, 100, []).power_to_find_effect
    yield Figure(
        f"power for {100 * effect:.1f} points, as `study check` gives it", 100 * predicted, "%"
    )
    yield Figure(
        "  in simulated studies", 100 * sum(f.p_adjusted < 0.05 for f in found) / STUDIES, "%"
    )
    covered = sum(f.estimate.low <= effect <= f.estimate.high for f in found)
    yield Figure("  95% intervals that hold the effect", 100 * covered / STUDIES, "%")


def _reports() -> Iterator[Figure]:
    for kind in ("turing", "paired"):
        with tempfile.TemporaryDirectory() as home:
            yield from _report(
                open_database(Settings.model_validate({"home": home, "database_url": None})), kind
            )


def _report(db: Database, kind: str) -> Iterator[Figure]:
    settings = f"participants = {ANSWERS // 10}\ntrials = 10\n[clips]\nsongs = 50\nseconds = 2"
    study_id = open_study(db, study_file(kind, 3, settings))
    fill(db, study_id, ANSWERS // 10)
    with db.read() as connection:
        study = study_named(connection, study_id)
        took = _seconds(lambda: make_report(connection, study, False))
        yield Figure(f"{kind}: report on {ANSWERS:,} answers", took, "CPU s", at_most=5)
        took = _seconds(lambda: list(export_table(connection, study, "answers", False)))
        yield Figure("  answers.csv", took, "CPU s")
    db.engine.dispose()


def fill(db: Database, study_id: str, people: int) -> None:
    """Store finishers who answered at random, with no server in between."""
    random = Random(1)
    with db.write() as connection:
        study = study_named(connection, study_id)
        design, songs = parse_design(study.file), json.loads(study.songs)
        common = {"study_id": study_id, "pilot": False, "status": "finished", "flags": ""}
        common |= {"failed_checks": 0, "fetched": 0, "seen_at": now(), "created_at": now()}
        rows, given = [], []
        first = 1 + (connection.scalar(select(func.max(participants.c.id))) or 0)
        for place in range(people):
            plan = screening(design, random) + at_place(design, songs, place, random)
            own = {"id": first + place, "place": place, "token": new_id(), "pseudonym": new_id()}
            rows.append(
                common | own | {"step": len(plan), "plan": msgspec.json.encode(plan).decode()}
            )
            for number, step in enumerate(plan):
                screen = {"questions": msgspec.to_builtins(questions_of(design, step))}
                said = {"step": number, "given": json.dumps(at_random(screen, random))}
                given.append({"participant_id": first + place, "seconds": 3, **said})
        connection.execute(insert(participants), rows)
        connection.execute(insert(answers), given)


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
