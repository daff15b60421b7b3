"""The kinds of value in a study file, each taken as people type it."""

import re
import unicodedata
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from topline.music.arrange import LEARNED, parse_style
from topline.music.pitch import plain


def _tidy(word: object) -> object:
    return plain(word).lower().removesuffix(".") if isinstance(word, str) else word


def _backing(text: str) -> str:
    style = "none" if _tidy(text) == "none" else parse_style(text)
    if style == LEARNED:
        raise ValueError("a learned backing differs from clip to clip; choose another style")
    return style


def _splits(given: object) -> object:
    return [_tidy(split) for split in (given if isinstance(given, list) else [given])]


def _path(path: object) -> object:
    """Within double quotes, TOML reads the `\\t` of a Windows path as a tab."""
    if isinstance(path, str) and re.search(r"[\b\t\n\f\r]", path):
        raise ValueError("write the path with / in place of \\")
    return path.replace("\\", "/") if isinstance(path, str) else path


def _name(name: object) -> object:
    """One of all digits is easily left without quotes, and macOS writes accents apart."""
    return unicodedata.normalize("NFC", str(name)) if type(name) in (int, str) else name


def _text(longest: int) -> StringConstraints:
    return StringConstraints(
        strip_whitespace=True, min_length=1, max_length=longest, pattern=r"^[^\x00]*$"
    )


KEYWORD = BeforeValidator(_tidy)
Name = Annotated[str, _text(100), BeforeValidator(_name)]
Line = Annotated[str, _text(500)]
Prose = Annotated[str, _text(20_000)]
Address = Annotated[str, _text(500), StringConstraints(pattern=r"^https?://[^\s\x00]+$")]
Folder = Annotated[Line, BeforeValidator(_path)]
Backing = Annotated[str, AfterValidator(_backing)]
Splits = Annotated[
    list[Literal["train", "validation", "test"]], Field(min_length=1), BeforeValidator(_splits)
]
