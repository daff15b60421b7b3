"""Stand-ins for songs and listeners, for rehearsals and tests. None of it is evidence of taste."""

import re
from functools import cache
from random import Random
from typing import Any

from topline.jobs.stage import work_batch
from topline.music.song import BAR, ChordSpan, Note, Section, Song
from topline.store.database import Database
from topline.study import lifecycle, tasks
from topline.study.design import parse_design
from topline.study.outlook import check
from topline.study.stimuli.names import BEEPS, TONES
from topline.study.stimuli.sounds import check_sound

Screen = dict[str, Any]
_SCALE = (60, 62, 64, 65, 67, 69, 71, 72)


def tune(seed: str, tempo: int = 120) -> Song:
    """Sixteen bars of notes drawn from a scale."""
    random = Random(seed)
    return Song(
        title=seed,
        key="C major",
        tempo=tempo,
        sections=[Section("verse", "A", 16)],
        chords=[ChordSpan("CGFC"[bar % 4], bar * BAR, BAR) for bar in range(16)],
        melody=[Note(random.choice(_SCALE), start, 12) for start in range(0, 16 * BAR, 12)],
    )


def study_file(design: str, systems: int, settings: str) -> str:
    """A file over folders of stand-in tunes. `settings` is TOML, with its plain keys first."""
    folders = "".join(
        f'[[systems]]\nname = "{name}"\nfolder = "{name}"\nhuman = {str(index == 0).lower()}\n'
        for index, name in enumerate(("Human", "Alpha", "Beta", "Gamma")[:systems])
    )
    texts = '[texts]\nconsent = "May we?"\ndebrief = "That was all."\n'
    return f'title = "Stand-in tunes"\ndesign = "{design}"\n{settings}\n{folders}{texts}'


def open_study(db: Database, file: str) -> str:
    """Create the study with a stand-in tune for each song, render its clips here, and open it."""
    design = parse_design(file)
    folders = {
        system.folder: [
            (f"tune {song}", tune(f"{system.name} {song}", 100 + song % 40))
            for song in range(design.clips.songs)
        ]
        for system in design.systems
        if system.folder
    }
    with db.write() as connection:
        study_id = lifecycle.create(connection, file, check(connection, file, folders))
    stages = tasks.stages(db)
    while sum(work_batch(db, stage) for stage in stages):
        pass
    with db.write() as connection:
        lifecycle.open_study(connection, study_id)
    return study_id


@cache
def right_answers() -> dict[bytes, dict[str, str]]:
    """What someone with good ears says to each test sound."""
    beeps = {check_sound(name): {"beeps": str(count)} for name, count in BEEPS.items()}
    return beeps | {check_sound(name): {"quietest": str(at[0] + 1)} for name, at in TONES.items()}


def as_instructed(screen: Screen) -> dict[str, Any]:
    """The answer that an attention check asks for, read from its words as a person would."""
    quoted = re.findall("“(.*?)”", screen["text"])
    answer: dict[str, Any] = {}
    for question in screen["questions"]:
        if question["kind"] == "tick":
            answer[question["name"]] = question["text"] in quoted
        else:
            values = {label: value for value, label in question["options"]}
            answer[question["name"]] = values[quoted.pop(0)]
    return answer


def at_random(screen: Screen, random: Random) -> dict[str, Any]:
    return {
        question["name"]: random.choice(question["options"])[0]
        if "options" in question
        else {"tick": random.random() < 0.5, "text": ""}[question["kind"]]
        for question in screen.get("questions", [])
    }
