"""Choosing the songs of a study, and what each system contributes to each."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle, islice
from math import ceil
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from topline.errors import InputError, quoted
from topline.music.draft import check_source
from topline.music.request import Compose, Rewrite
from topline.music.song import Song
from topline.study.design import Clips, System
from topline.study.stimuli.excerpts import openings

Named = tuple[str, Song]
_TEMPOS = (80, 125)  # of songs that models write from nothing


class Source(NamedTuple):
    """A clip to be: cut from `song` or, with a request, from what a model makes of that."""

    name: str
    first_bar: int
    song: Song | None
    request: Compose | Rewrite | None = None


def pattern_of(systems: Sequence[System], clips: Clips) -> int | None:
    """The system whose chords, form, key and tempo the models follow, if any."""
    given = [index for index, system in enumerate(systems) if not system.model]
    if not (given and clips.matched):
        return None
    return max(given, key=lambda index: systems[index].human)


def cast(
    systems: Sequence[System], clips: Clips, given: Mapping[int, Iterable[Named]], seed: int
) -> list[list[Source]]:
    """For each song, a source from each system. Given songs of one name count as one song."""
    random, pattern = Random(seed), pattern_of(systems, clips)
    has_models = any(system.model for system in systems)
    usable = {
        index: _usable(systems[index], songs, clips, has_models and index == pattern, random)
        for index, songs in given.items()
    }
    count = min([clips.songs, *map(len, usable.values())])
    rows = []
    for row in _aligned(usable, count, random):
        shared_seed = random.randrange(2**31)
        for index, system in enumerate(systems):
            if system.model:
                own_seed = shared_seed if clips.matched else random.randrange(2**31)
                like = None if pattern is None else row[pattern]
                row[index] = _generated(system.model, system.temperature, clips, like, own_seed)
        rows.append([row[index] for index in range(len(systems))])
    return rows


def _usable(
    system: System, songs: Iterable[Named], clips: Clips, is_pattern: bool, random: Random
) -> dict[str, Source]:
    usable, seen = {}, 0
    for name, song in songs:
        seen += 1
        bars = openings(song, clips.seconds, clips.part)
        if bars and (song.chords or clips.backing == "none") and (not is_pattern or _fits(song)):
            usable[name] = Source(name, random.choice(bars), song)
    if not usable:
        raise InputError(
            "systems",
            f"none of the {seen} songs of {quoted(system.name)} has {clips.seconds:g} seconds of "
            "unbroken singing over chords; lower clips.seconds, unset clips.part or, for melodies "
            'without chords, set clips.backing = "none"',
        )
    return usable


def _fits(song: Song) -> bool:
    try:
        check_source(song, Rewrite.model_validate({}))
    except InputError:
        return False
    return True


def _aligned(
    usable: Mapping[int, dict[str, Source]], count: int, random: Random
) -> list[dict[int, Source]]:
    holders = Counter(name for sources in usable.values() for name in sources)
    names = sorted(random.sample(sorted(holders), len(holders)), key=lambda name: -holders[name])
    rows: list[dict[int, Source]] = [{} for _ in range(count)]
    row_of: dict[str, dict[int, Source]] = {}
    for index, sources in usable.items():
        own = [name for name in names if name in sources]
        for name in filter(row_of.__contains__, own):
            row_of[name].setdefault(index, sources[name])
        others = [name for name in own if name not in row_of]
        for row, name in zip([row for row in rows if index not in row], others, strict=False):
            row[index], row_of[name] = sources[name], row
    return [row for row in rows if len(row) == len(usable)]


def _generated(
    model: str, temperature: float, clips: Clips, like: Source | None, seed: int
) -> Source:
    name = f"{model}, seed {seed}"
    options = {"model": model, "seed": seed, "temperature": temperature}
    if like and like.song:
        # No note of the song reaches the model.
        brief = replace(like.song, title="", melody=[], origin={})
        rewrite = Rewrite.model_validate(options)
        return Source(f"{name}, over {like.name}", like.first_bar, brief, rewrite)
    # The structure service draws the same key and chords for every model that has this seed.
    tempo = Random(seed).randint(*_TEMPOS)
    first = clips.part or "verse"
    parts = cycle((first, "verse" if first == "chorus" else "chorus"))
    form = " ".join(f"{part}:8" for part in islice(parts, ceil(clips.seconds * tempo / 60 / 32)))
    compose = Compose.model_validate(options | {"tempo": tempo, "form": form})
    return Source(name, 0, None, compose)
