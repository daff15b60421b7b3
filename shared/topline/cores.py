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


def cores(wanted: int) -> int:
    """How many to use, from 1. OMP_NUM_THREADS=1 holds Topline to one, as it does torch."""
    if os.environ.get("OMP_NUM_THREADS") == "1":
        return 1
    return max(min(wanted, os.cpu_count() or 1, _MOST), 1)


def on_all_cores(work: Callable[[Piece], Done], pieces: Sequence[Piece]) -> list[Done]:
    """In threads, so `work` should release the GIL, as NumPy and LAME do. Calls may be nested."""
    threads = cores(len(pieces))
    if threads == 1 or threading.current_thread().name.startswith(_THREADS):
        return list(map(work, pieces))
    with ThreadPoolExecutor(threads, _THREADS) as pool:
        return list(pool.map(work, pieces))
