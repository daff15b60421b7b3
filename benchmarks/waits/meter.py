"""Timing one thing that a user does, and what it costs the process that does it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

_LOOK = 0.01  # seconds between looks at a process's memory


@dataclass
class Timing:
    name: str
    scale: int
    warm: bool
    seconds: float = 0
    cpu: float = 0
    peak: int = 0  # bytes
    baseline: tuple[str, float] | None = None  # a peer or a floor, and its seconds


@contextmanager
def metered(timing: Timing, process: psutil.Process) -> Iterator[None]:
    """If the process ends meanwhile, the block must reap it."""
    over = threading.Event()

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            timing.peak = process.memory_info().rss
            while not over.wait(_LOOK):
                timing.peak = max(timing.peak, process.memory_info().rss)

    def cpu() -> float:
        reaped = psutil.Process().cpu_times()
        living = sum(process.cpu_times()[:2]) if process.is_running() else 0
        return living + reaped.children_user + reaped.children_system

    watcher = threading.Thread(target=watch)
    watcher.start()
    used, began = cpu(), time.perf_counter()
    try:
        yield
    finally:
        timing.seconds, timing.cpu = time.perf_counter() - began, cpu() - used
        over.set()
        watcher.join()
