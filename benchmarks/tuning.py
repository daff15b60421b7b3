"""Tuning the default model on 20 of a user's lead sheets, scored on others of their kind.

The lead sheets are OpenEWLD's validation songs, which no shipped model trained on, and the score is
on its test songs.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.analysis import data_folder
from benchmarks.report import Figure
from topline.ingest.datasets.openewld import openewld_split
from topline.ingest.files import read_song
from topline.music.draft import COMMON_TIME


def run() -> Iterator[Figure]:
    paths = sorted(data_folder().glob("openewld/dataset/*/*/*.mxl"))
    own, others = (
        [p for p in paths if openewld_split(p.name) == split and read_song(p).meter in COMMON_TIME]
        for split in ("validation", "test")
    )
    with tempfile.TemporaryDirectory() as scratch:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("TOPLINE_")}
        environment["TOPLINE_HOME"] = f"{scratch}/home"

        def topline(*arguments: object) -> str:
            command = [str(Path(sys.executable).with_name("topline")), *map(str, arguments)]
            return subprocess.check_output(command, env=environment, text=True)

        def nats(model: str) -> float:
            lines = topline("score", *others, "--model", model, "--json").splitlines()
            scores = [json.loads(line) for line in lines]
            return float(sum(s["nats"] for s in scores) / sum(s["notes"] for s in scores))

        (folder := Path(scratch, "sheets")).mkdir()
        for path in own[:20]:
            shutil.copy(path, folder)
        began, used = time.perf_counter(), os.times()
        topline("corpus", "add", folder)
        topline("train", "mine", "--corpus", "sheets")
        seconds, spent = time.perf_counter() - began, sum(os.times()[2:4]) - sum(used[2:4])
        yield Figure("Adding 20 lead sheets and tuning on them", seconds, "s", at_most=120)
        yield Figure("  CPU time", spent, "s")
        before = nats("topline")
        yield Figure(f"  loss on {len(others)} others, before", before, "nats/note")
        yield Figure("  after", nats("mine"), "nats/note", at_most=round(before, 3))
