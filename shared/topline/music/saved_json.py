"""JSON as people save it: in any Unicode encoding, and perhaps edited by hand."""

import json
from collections import Counter
from typing import Any

from topline.errors import InputError, quoted


def parse_json(content: bytes | str, field: str) -> Any:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = dict(pairs)
        if len(found) < len(pairs):
            twice = Counter(name for name, _ in pairs).most_common(1)[0][0]
            raise InputError(field, f"{quoted(twice)} is given twice; keep one")
        return found

    try:
        return json.loads(content, object_pairs_hook=once_each)
    except InputError:
        raise
    except UnicodeDecodeError:
        raise InputError(field, "this is not Unicode text; save it as UTF-8") from None
    except json.JSONDecodeError as error:
        rest = error.doc[error.pos :].partition("\n")[0]
        raise InputError(
            field,
            f"this is not JSON at line {error.lineno}, {quoted(rest) if rest else 'its end'} "
            f"({error.msg}); use straight quotes, no comments, and no comma after a last item",
        ) from None
    except (ValueError, RecursionError):  # thousands of digits, or of brackets
        raise InputError(field, "this is not JSON that can be read; save it again") from None
