"""Names and titles as files hold them, made fit to store and show."""

import unicodedata
from collections.abc import Iterable

from topline.export.text import printable

_CONTROLS = bytes(range(32))  # they would make the text count as binary data


def encoding_of(texts: Iterable[bytes]) -> str:
    """For MIDI and zip files, which do not say."""
    sample = b" ".join(texts).translate(None, _CONTROLS)
    if sample.isascii():  # chardet takes a tenth of a second to load
        return "ascii"
    import chardet

    return str(chardet.detect(sample)["encoding"])


def one_line(text: str) -> str:
    """With accents joined to their letters, which macOS keeps apart."""
    return unicodedata.normalize("NFC", printable(text))


def as_title(text: str) -> str:
    return " ".join(one_line(text).split())[:200]
