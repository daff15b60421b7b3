"""Running the parts, each cold and warm, at the usual size and at ten times that."""

import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import httpx
import psutil
from playwright.sync_api import Browser

from benchmarks.baseline import baseline_seconds_a_note
from benchmarks.waits import commands, pages, research_routes, song_routes
from benchmarks.waits.inputs import Inputs
from benchmarks.waits.meter import Timing
from benchmarks.waits.visits import Visitor
from tests.browser.chromium import chromium
from tests.stack import Stack, wait_until

SCALES = 1, 10
Part = Callable[[Any, Inputs], None]
PARTS: dict[str, Part] = {
    "commands.songs": commands.songs,
    "commands.corpora": commands.corpora,
    "commands.studies": commands.studies,
    "commands.searches": commands.searches,
    "commands.hosting": commands.hosting,
    "endpoints.hosting": song_routes.hosting,
    "endpoints.songs": song_routes.songs,
    "endpoints.searches": song_routes.searches,
    "endpoints.corpora": research_routes.corpora,
    "endpoints.studies": research_routes.studies,
    "endpoints.game": research_routes.game,
    "endpoints.batches": song_routes.batches,
    "pages.studio": pages.studio,
    "pages.research": pages.research,
}


def measure(names: Sequence[str], seed: int) -> list[Timing]:
    shell, asked, opened = (
        [name for name in names if name.startswith(kind)]
        for kind in ("commands", "endpoints", "pages")
    )
    for name in ("PYTHONDONTWRITEBYTECODE", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.pop(name, None)  # a user has bytecode, and all cores
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command sets it, too late for a warm process
    timings: list[Timing] = []
    with ExitStack() as running:
        process = running.enter_context(
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        )
        browser = cache(lambda: running.enter_context(chromium()))
        with _home() as home:
            for part, inputs in _passes(shell, 1, "warming", seed, home):
                part(commands.Shell(inputs, [], process), inputs)
        for scale in SCALES:
            for label, where in (("cold", None), ("warm", process)):
                with _home() as home:
                    for part, inputs in _passes(shell, scale, label, seed, home):
                        part(commands.Shell(inputs, timings, where), inputs)
            if asked or opened:
                with _home() as home, _served(home, scale, timings, browser) as visitor:
                    for chosen, label in ((asked, "cold"), (asked, "warm"), (opened, "opened")):
                        visitor.warm = label == "warm"
                        for part, inputs in _passes(chosen, scale, label, seed, home):
                            _rest(visitor.server)
                            part(visitor, inputs)
    return timings


@contextmanager
def _home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as home:
        yield Path(home)


def _passes(
    names: list[str], scale: int, label: str, seed: int, home: Path
) -> Iterator[tuple[Part, Inputs]]:
    """Each pass has inputs of its own, so that no cache of results can help a warm one."""
    for name in names:
        title = f"{name} ×{scale} {label}"
        print(f"  {title}", file=sys.stderr, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            yield PARTS[name], Inputs(scale, Random(f"{seed} {title}"), home, Path(folder))


@contextmanager
def _served(
    home: Path, scale: int, timings: list[Timing], browser: Callable[[], Browser]
) -> Iterator[Visitor]:
    """A new embedded server. Its start is timed to three moments that a first visitor meets."""
    began = time.perf_counter()
    with (
        Stack({"TOPLINE_HOME": str(home)}) as stack,
        httpx.Client(base_url=stack.url, headers={"Prefer": "wait=60"}, timeout=600) as http,
    ):
        server = psutil.Process(stack.api.pid)
        visitor = Visitor(http, server, scale, timings, browser)
        for name, method, path in (
            ("topline serve (to its first page)", "GET", "/"),
            ("topline serve (to its first song)", "POST", "/v1/songs"),
            ("topline serve (to its first search)", "POST", "/v1/searches"),
        ):
            visitor.untimed(method, path)
            used = (
                time.perf_counter() - began,
                sum(server.cpu_times()[:2]),
                server.memory_info().rss,
            )
            if scale == 1:
                timings.append(Timing(name, scale, False, *used, commands.timed(commands.TORCH)))
        _rest(server)
        visitor.floor = median(http.get("/healthz").elapsed.total_seconds() for _ in range(21))
        visitor.seconds_a_note = baseline_seconds_a_note(500)
        yield visitor


def _rest(server: psutil.Process) -> None:
    """Wait until the workers have loaded, and have ended whatever they were left to do."""
    wait_until(lambda: server.cpu_percent(0.3) < 7)
