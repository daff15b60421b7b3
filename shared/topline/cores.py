"""Sharing one long job among the machine's cores."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_MOST = 8  # each holds buffers of its own, and a container may see many more than it may use
_THREADS = "sharing"
Piece = TypeVar("Piece")
Done = TypeVar("Done")


def cores() -> int:
    """How many to use. OMP_NUM_THREADS=1 holds Topline to one, as it does torch."""
    return 1 if os.environ.get("OMP_NUM_THREADS") == "1" else min(os.cpu_count() or 1, _MOST)


def on_all_cores(work: Callable[[Piece], Done], pieces: Sequence[Piece]) -> list[Done]:
    """In threads, so `work` should release the GIL, as NumPy and LAME do. Calls may be nested."""
    if min(len(pieces), cores()) < 2 or threading.current_thread().name.startswith(_THREADS):
        return list(map(work, pieces))
    with ThreadPoolExecutor(cores(), _THREADS) as pool:
        return list(pool.map(work, pieces))
