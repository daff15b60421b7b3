"""The words that files print: titles, section names and chord symbols."""

import unicodedata
from collections.abc import Iterator

from topline.music.song import Section, Song


def printable(text: str) -> str:
    """One line, with a space for whatever XML or UTF-8 cannot hold."""
    return "".join(
        " " if unicodedata.category(sign) in ("Cc", "Cs") or sign in "\ufffe\uffff" else sign
        for sign in text
    ).strip()


def section_name(section: Section) -> str:
    """The part, then the label, as in `chorus B`."""
    return printable(f"{section.part} {section.label}")


def chord_changes(song: Song) -> Iterator[tuple[int, str | None]]:
    """Each symbol with its tick, and None where the chords pause."""
    for index, span in enumerate(song.chords, 1):
        yield span.start, span.symbol
        if span.end < (song.chords[index].start if index < len(song.chords) else song.ticks):
            yield span.end, None
