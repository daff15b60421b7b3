"""A song as a member of a corpus, and the split that decides what may be done with it."""

import zlib
from typing import Literal, NamedTuple

from topline.music.song import Song

# No model trains on a reserved song, and no figure is measured on one.
Split = Literal["train", "validation", "test", "reserved"]


class CorpusSong(NamedTuple):
    name: str  # unique within its corpus
    split: Split
    song: Song


def normalised_title(title: str) -> str:
    return "".join(letter for letter in title.casefold() if letter.isalnum())


def split_by_digit(number: int) -> Split:
    """A tenth for testing, a tenth for validation and the rest for training."""
    digit = number % 10
    return "test" if digit == 0 else "validation" if digit == 1 else "train"


def split_by_title(title: str) -> Split:
    """Covers and second copies of a song fall on the same side."""
    return split_by_digit(zlib.crc32(normalised_title(title).encode()))
