"""What a check has to say."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from topline.errors import InputError


class Finding(NamedTuple):
    level: Literal["ok", "warning", "fault"]
    seen: str
    mend: str = ""


Findings = Iterator[Finding]


def fault_of(error: InputError) -> Finding:
    """Such a message is a cause, a semicolon and a mend."""
    cause, _, mend = error.message.partition("; ")
    named = f"{error.field}: {cause}" if error.field.isupper() else cause
    return Finding("fault", named, mend or f"correct {error.field}")
