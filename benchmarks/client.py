"""Fetching 1,000 songs from a script, from `topline serve`."""

import tempfile
import time
from collections.abc import Iterator

import psutil

from benchmarks.report import Figure
from tests.stack import Stack
from topline.client import Client

_SONGS = 1000


def run() -> Iterator[Figure]:
    with (
        tempfile.TemporaryDirectory() as home,
        Stack({"TOPLINE_HOME": home}) as stack,
        Client(stack.url) as topline,
    ):
        topline.compose()  # the workers load
        server = psutil.Process(stack.api.pid)
        before = sum(server.cpu_times()[:2])
        began, cpu = time.perf_counter(), time.process_time()
        assert (
            sum(bool(made.song.melody) for made in topline.compose_many(_SONGS, seed=0)) == _SONGS
        )
        seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
        served = sum(server.cpu_times()[:2]) - before
    yield Figure("client, 1,000 songs from the embedded server", seconds, "s")
    yield Figure("client, the server's CPU time for a song", 1e3 * served / _SONGS, "ms")
    yield Figure("client, its own CPU time for a song", 1e3 * cpu / _SONGS, "ms")
