"""What a user waits for, and what a host pays in memory, on real processes."""

import tempfile
import time
from collections.abc import Iterator

import httpx
import numpy as np
import psutil

from benchmarks.baseline import baseline_seconds_a_note
from benchmarks.report import Figure
from tests.stack import Stack, new_database, postgres_server, redis_server

_WAIT = {"Prefer": "wait=60"}


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("w") as log:
        with Stack({"TOPLINE_HOME": home}) as stack:
            yield from _latency(stack, "embedded", "word-lstm", goal=3)
            yield from _latency(stack, "embedded", "topline")
        with postgres_server() as postgres, redis_server() as broker:
            urls = {"TOPLINE_DATABASE_URL": new_database(postgres), "TOPLINE_BROKER_URL": broker}
            with Stack({"TOPLINE_HOME": home, **urls}, ("structure", "melody"), log=log) as stack:
                yield from _latency(stack, "deployed", "topline")
                yield from _bulk(stack)


def _latency(stack: Stack, way: str, model: str, goal: float | None = None) -> Iterator[Figure]:
    times, notes = [], []
    with httpx.Client(base_url=stack.url, headers=_WAIT, timeout=90) as client:
        for seed in range(100):
            began = time.perf_counter()
            song = client.post("/v1/songs", json={"seed": seed, "model": model}).json()["song"]
            times.append(time.perf_counter() - began)
            notes.append(len(song["melody"]))
    warm = slice(40, None)  # the other embedded workers load during the first requests
    ratios = np.array(times[warm]) / np.array(notes[warm]) / baseline_seconds_a_note()
    name = f"{way} API, one {model} song"
    yield Figure(f"{name}: p95", 1e3 * np.quantile(times[warm], 0.95), "ms")
    yield Figure(f"{name}: p95 over the baseline", np.quantile(ratios, 0.95), "×", at_most=goal)


def _bulk(stack: Stack, songs: int = 500) -> Iterator[Figure]:
    with httpx.Client(base_url=stack.url, timeout=90) as client:
        began = time.perf_counter()
        places = [client.post("/v1/songs").headers["location"] for _ in range(songs)]
        for place in places:
            assert client.get(place, headers=_WAIT).json()["status"] == "done"
        yield Figure(
            "deployed API, posted and fetched", songs / (time.perf_counter() - began), "songs/s"
        )
        for ending in ("mid", "musicxml", "png"):
            client.get(f"{places[0]}.{ending}").raise_for_status()
    for name, process, goal in (
        ("API", stack.api, 200),
        ("melody worker", stack.workers["melody"], 1000),
    ):
        megabytes = psutil.Process(process.pid).memory_info().rss / 1e6
        yield Figure(f"deployed {name}, memory after that", megabytes, "MB", at_most=goal)
