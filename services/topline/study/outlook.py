"""What a study would cost and what it could show, before anything is spent."""

from math import ceil, comb
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import Connection

from topline.errors import InputError
from topline.music.request import parse_options
from topline.music.search import Search
from topline.study.design import Design, parse_design
from topline.study.statistics.power import power, share_variance
from topline.study.stimuli.casting import Source
from topline.study.stimuli.sources import Folders, gather

ENOUGH_SONGS = 50
LOSS = 0.1  # the share of paid finishers whom the exclusion rules are assumed to remove
TOOL_SPREAD = 0.15  # assumed deviation of a person's difference in the index, out of 1


class Outlook(Struct, frozen=True):
    songs: int
    minutes: float  # for one participant
    paid_participants: int
    cost: float
    currency: str
    effect: float
    margin: float
    power_to_find_effect: float
    power_to_show_equivalence: float
    smallest_effect: float
    lines: list[tuple[str, str]]  # the same in words
    warnings: list[str]


class Checked(NamedTuple):
    design: Design
    sources: list[list[Source]]
    outlook: Outlook


def check(connection: Connection, file: str, folders: Folders) -> Checked:
    design = parse_design(file)
    if design.tool:
        parse_options(Search, {"key": design.tool.key, "chords": design.tool.chords})
        return Checked(design, [], outlook_of(design, 0, []))
    sources, warnings = gather(connection, design.systems, design.clips, folders, design.seed)
    if len(sources) < design.songs_each:
        raise InputError(
            "systems",
            f"only {len(sources)} songs can be used, and each participant hears "
            f"{design.songs_each} different ones; add songs or splits, or lower trials or "
            "clips.seconds",
        )
    if len(sources) < ENOUGH_SONGS:
        warnings.append(
            f"There are only {len(sources)} distinct songs. With fewer than {ENOUGH_SONGS}, a "
            "result says more about these songs than about the systems, and more participants "
            "cannot make up for it."
        )
    return Checked(design, sources, outlook_of(design, len(sources), warnings))


def outlook_of(design: Design, songs: int, warnings: list[str]) -> Outlook:
    people, fixed, pay = design.participants, design.analysis, design.recruiting
    if design.tool:
        variance, df, tests = TOOL_SPREAD**2 / people, people - 1, 1
    else:
        answers = people * design.trials / len(design.conditions)
        variance, df = share_variance(people, songs, answers), min(people, songs) - 1
        tests = comb(len(design.systems), 2)
        if design.design == "turing":
            variance *= 2  # a difference of two shares
        else:
            tests *= 3
    chances = power(variance, df, fixed.effect, fixed.margin, fixed.alpha / tests)
    if chances.to_find_effect < 0.8:
        warnings = [
            *warnings,
            f"An effect of {100 * fixed.effect:g} points would be missed "
            f"{1 - chances.to_find_effect:.0%} of the time. Add "
            + ("participants." if design.tool else "songs or participants."),
        ]
    paid, minutes = ceil(people / (1 - LOSS)), _minutes(design)
    cost = round(paid * minutes / 60 * pay.hourly_pay * (1 + pay.fee), 2)
    largest = 0.5 if design.design == "paired" else 1
    smallest = (
        f"one of {100 * chances.smallest_effect:.1f}"
        if chances.smallest_effect < largest
        else "none"
    )
    lines = {
        "Time": f"about {minutes:.0f} minutes for each participant",
        "Cost": f"about {cost:,.0f} {pay.currency}, for {paid:,} paid people, with fees",
        "Power": f"{_chance(chances.to_find_effect)} to find an effect of {100 * fixed.effect:g} "
        f"points; 80% for {smallest}",
        "Equivalence": f"{_chance(chances.to_show_equivalence)} to rule out an effect of "
        f"{100 * fixed.margin:g} points, if there is none",
    }
    return Outlook(
        songs,
        minutes,
        paid,
        cost,
        pay.currency,
        fixed.effect,
        fixed.margin,
        chances.to_find_effect,
        chances.to_show_equivalence,
        chances.smallest_effect,
        [*([("Songs", str(songs))] if songs else []), *lines.items()],
        warnings,
    )


def _chance(power: float) -> str:
    return "over 99%" if power > 0.99 else "under 1%" if power < 0.01 else f"{power:.0%}"


def _minutes(design: Design) -> float:
    """Reading and checks, then for each trial its sounds and a few seconds for each question."""
    start = 2 + design.screening.headphones
    if design.tool:
        return start + 2 * design.tool.minutes + 8 + len(design.tool.questions)
    each = 2 * design.clips.seconds + 10 if design.design == "paired" else design.clips.seconds + 6
    return round(start + design.songs_each * each / 60, 1)
