"""A study file's bytes as text, and its text as TOML, with the mend for each usual slip."""

import io
import re
import tomllib
from typing import Any

from topline.errors import InputError, quoted

MAX_FILE_BYTES = 64 << 10
_SLIPS = {
    r"^\s*```": "remove the code fence",
    r"[^\S \t]": "retype its no-break spaces as plain ones",
    r"=\s*[\u2018-\u201f]": 'use straight quotes, as in "text"',
    r"^\s*folder.*\\": "write the path with / in place of \\",
    r"=\s*\d+[,%]": "write a number plainly, as in 1000 or 0.05",
    r"=\s*(True|False|TRUE|FALSE|[Yy]es|[Nn]o)\b": "write true or false",
    r"=\s*[^\W\d]": 'put text in quotes, as in "text"',
}


def decode_file(content: bytes) -> str:
    if len(content) > MAX_FILE_BYTES:
        raise InputError("file", f"it is over the limit of {MAX_FILE_BYTES >> 10} kB")
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace").read()
    # A browser that read the file for the admin page has already put in these marks.
    if "\N{REPLACEMENT CHARACTER}" in text:
        raise InputError("file", "it is not in UTF-8, as TOML must be; save it so")
    return text


def read_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError("file", f"this is not TOML: {error}{_culprit(text, error)}") from None


def _culprit(text: str, error: Exception) -> str:
    """The line that tomllib names, with the mend if the slip is a usual one."""
    if not (place := re.search(r"at line (\d+)", str(error))):
        return ""
    line = text.split("\n")[int(place[1]) - 1]
    mends = [mend for slip, mend in _SLIPS.items() if re.search(slip, line)]
    return f" in {'; '.join([quoted(line), *mends[:1]])}"
