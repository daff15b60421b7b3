"""A user's words, made fit to print in a file."""

import unicodedata

from topline.music.song import Section


def printable(text: str) -> str:
    """One line, with a space for whatever XML or UTF-8 cannot hold."""
    return "".join(
        " " if unicodedata.category(sign) in ("Cc", "Cs") or sign in "\ufffe\uffff" else sign
        for sign in text
    ).strip()


def section_name(section: Section) -> str:
    """The part, then the label, as in `chorus B`."""
    return printable(f"{section.part} {section.label}")
