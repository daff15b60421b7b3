"""Every number in a report: with the exclusion rules, and without."""

import json
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct
from sqlalchemy import Row

from topline.store.schema import now
from topline.study.design import Design, System
from topline.study.exclusions import rules
from topline.study.lifecycle import state_of
from topline.study.records import Person
from topline.study.report import paired, tool, turing
from topline.study.report.trials import cell_range, trials_of

Outcome = turing.Turing | paired.Paired | tool.ToolStudy


class Results(Struct):
    study: str
    title: str
    design: str
    rehearsal: bool
    pilot: bool
    interim: bool  # people may still arrive
    made_at: datetime
    warnings: list[str]
    statuses: dict[str, int]
    usable: int
    broke_rule: dict[str, int]
    sources: dict[str, str]  # where each system's melodies came from
    songs: int
    cells: tuple[int, int] | None  # the fewest and most answers in one, among usable finishers
    clips_digest: str | None
    main: Outcome
    without_exclusions: Outcome


def results_of(
    study: Row[Any],
    design: Design,
    clips: Sequence[Row[Any]],
    people: Sequence[Person],
    pilot: bool,
) -> Results:
    songs, cells = json.loads(study.songs or "[]"), None
    main: Outcome
    everyone: Outcome
    if design.tool:
        finished = [person for person in people if person.row.status == "finished"]
        main = tool.analyse(design.tool, design.analysis, [p for p in finished if p.usable])
        everyone = tool.analyse(design.tool, design.analysis, finished)
    else:
        trials = trials_of(design, people)
        usable = trials.where(trials.usable)
        cells = cell_range(design, usable, songs) if songs else None
        if design.design == "paired":
            main, everyone = paired.analyse(design, usable), paired.analyse(design, trials)
        else:
            main = turing.analyse(design, usable, design.analysis.drop_known_tunes)
            everyone = turing.analyse(design, trials, False)
    flags = Counter(flag for person in people for flag in person.row.flags.split(","))
    return Results(
        study.id,
        design.title,
        design.design,
        design.rehearsal is not None,
        pilot,
        state_of(study) == "open" and not pilot,
        now(),
        json.loads(study.warnings),
        dict(Counter(person.row.status for person in people).most_common()),
        sum(person.usable for person in people),
        {rule: flags[rule] for rule in rules(design)},
        {
            system.name: _source(system, clip)
            for system, clip in zip(design.systems, clips, strict=False)
        },
        len(songs),
        cells,
        study.digest,
        main,
        everyone,
    )


def _source(system: System, clip: Row[Any]) -> str:
    if system.model:  # a clip's source starts with the model's name and version
        return f"the model {clip.source.partition(',')[0]}, at temperature {system.temperature:g}"
    return f"the corpus {system.corpus}" if system.corpus else f"the files in {system.folder}"
