"""How long a user waits for every command, endpoint and page. docs/speed.md gives the method.

`python -m benchmarks.waits --help` runs it in parts, and writes the table as Markdown.
"""

import secrets
from collections.abc import Iterator

from benchmarks.report import Figure


def run() -> Iterator[Figure]:
    from benchmarks.waits.coverage import untimed
    from benchmarks.waits.running import PARTS, measure
    from benchmarks.waits.table import as_text

    seed = secrets.randbelow(10**6)
    timings = measure(list(PARTS), seed)
    print(f"  inputs from seed {seed}", *as_text(timings), sep="\n  ")
    missing = untimed({timing.name for timing in timings})
    yield Figure(" ".join(["commands and routes not timed", *missing]), len(missing), at_most=0)
