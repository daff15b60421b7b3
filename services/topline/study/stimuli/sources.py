"""Finding the models and corpora that a study names."""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection

from topline.errors import InputError, quoted
from topline.music.corpus import Split
from topline.store.corpora import songs_of
from topline.store.models import find_card
from topline.study.design import Clips, System
from topline.study.stimuli.casting import Named, Source, cast, pattern_of

Folders = Mapping[str, Sequence[Named]]  # the songs of each folder, by its name in the file
OLD_STANDARDS = (
    "OpenEWLD holds old standards, which differ in style from pop. Listeners may tell the styles "
    "apart, or know the tunes, rather than tell a person from a machine."
)


def gather(
    connection: Connection, systems: Sequence[System], clips: Clips, folders: Folders, seed: int
) -> tuple[list[list[Source]], list[str]]:
    """The sources of each song, with warnings about them."""
    cards = {system.name: find_card(connection, system.model) for system in systems if system.model}
    learnt = {corpus for card in cards.values() for corpus in card.data}
    given: dict[int, Iterable[Named]] = {}
    warnings = []
    for index, system in enumerate(systems):
        if system.folder:
            given[index] = _folder(system.folder, folders)
        elif system.corpus:
            every: list[Split] = ["train", "validation", "test"]
            splits = system.splits or (["test"] if system.corpus in learnt else every)
            songs = songs_of(connection, system.corpus, splits)
            given[index] = ((name, song) for name, _, song in songs)
            if system.corpus in learnt and "train" in splits:
                warnings.append(
                    f"A model has learnt from {system.name}'s songs, so they are not held out. "
                    'Remove "train" from splits.'
                )
    pinned = [
        system.model_copy(update={"model": cards[system.name].reference})
        if system.model
        else system
        for system in systems
    ]
    rows = cast(pinned, clips, given, seed)
    sources = [source.song for row in rows for source in row if source.song]
    if any(song.origin.get("source") == "openewld" for song in sources):
        warnings.append(OLD_STANDARDS)
    return rows, warnings + _unmatched(systems, clips, rows)


def _folder(name: str, folders: Folders) -> Sequence[Named]:
    if name not in folders:
        raise InputError(
            "folder",
            f"the server does not read {quoted(name)}; use `topline study create` where the folder "
            "is, or upload it as a corpus and name that",
        )
    return folders[name]


def _unmatched(systems: Sequence[System], clips: Clips, rows: list[list[Source]]) -> list[str]:
    pattern = pattern_of(systems, clips)
    if clips.matched and all(
        system.model or (pattern is not None and row[index].name == row[pattern].name)
        for row in rows
        for index, system in enumerate(systems)
    ):
        return []
    return [
        "The systems do not all share chords, key and tempo, so listeners judge those along with "
        "the melody."
    ]
