"""Every command: cold in a process of its own, and warm in one that has run it before."""

import os
import re
import subprocess
import sys
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache

import psutil
from click.testing import CliRunner

from benchmarks.waits.inputs import Inputs
from benchmarks.waits.meter import Timing, metered
from tests.stack import TOPLINE, Environment, with_settings
from topline.cli.main import main

Peer = tuple[str, str]  # a name, and a Python program
TORCH = "import torch", "import torch"
LIBRARIES = "import SQLAlchemy, pydantic", "import sqlalchemy, pydantic.main"


@dataclass
class Shell:
    inputs: Inputs
    timings: list[Timing]
    warm_process: Executor | None = None

    def __call__(
        self, name: str, *arguments: object, note: str = "", peer: Peer = LIBRARIES
    ) -> str:
        """Time `name`, a command and perhaps some options, and return what it prints."""
        timing = Timing(f"{name} {note}".strip(), self.inputs.scale, bool(self.warm_process))
        words = [*name.split()[1:], *map(str, arguments)]
        settings = with_settings({"TOPLINE_HOME": str(self.inputs.home)})
        if self.warm_process:
            process = psutil.Process(self.warm_process.submit(os.getpid).result())
            with metered(timing, process):
                printed = self.warm_process.submit(_in_this_process, words, settings).result()
            timing.peak = 0  # that process holds what every other command has loaded
        else:
            printed = _in_a_new_process(timing, [TOPLINE, *words], settings)
            timing.baseline = timed(peer)
        self.timings.append(timing)
        return printed


def _in_this_process(words: list[str], settings: Environment) -> str:
    os.environ.clear()
    os.environ.update(settings)
    with CliRunner().isolation() as (_, _, output):
        status = main(words)
        sys.stdout.flush()
        printed = output.getvalue().decode()
    assert status == 0, (words, printed)
    return printed


def _in_a_new_process(timing: Timing, command: list[str], settings: Environment) -> str:
    process = subprocess.Popen(
        command, env=settings, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    with metered(timing, psutil.Process(process.pid)):
        printed, _ = process.communicate()
    assert process.returncode == 0, (command, printed)
    return printed


@cache
def timed(peer: Peer) -> tuple[str, float]:
    name, program = peer
    timing = Timing(name, 1, False)
    _in_a_new_process(timing, [sys.executable, "-c", program], with_settings({}))
    return name, timing.seconds


def songs(run: Shell, inputs: Inputs) -> None:
    song, out = inputs.file("json"), ("-o", inputs.folder / "out.json")
    folder, seed = ("--format", "json", "-o", inputs.folder / "out"), ("--seed", inputs.seed())
    run("topline compose", "--form", inputs.form, *seed, *out, peer=TORCH)
    run("topline compose --count", 20 * inputs.scale, *seed, *folder, peer=TORCH)
    run("topline compose --model word-lstm", "--form", inputs.form, *seed, *out, peer=TORCH)
    run("topline rewrite", song, *seed, *out, peer=TORCH)
    run("topline rewrite --bars", inputs.last_verse, song, *seed, *out, peer=TORCH)
    run("topline continue", inputs.file("json", inputs.opening), *seed, *out, peer=TORCH)
    run("topline arrange", song, *out, peer=TORCH)
    run("topline score", song, peer=TORCH)
    run("topline harmonize", song, *out)
    for ending in ("mid", "musicxml", "png", "mp3"):
        run("topline convert", song, "-o", inputs.folder / f"out.{ending}", note=f"(to {ending})")
    for ending in ("mid", "musicxml"):
        source = inputs.file(ending)
        peer = "music21 reads it", f"import music21; music21.converter.parseFile({str(source)!r})"
        run("topline convert", source, *out, note=f"(from {ending})", peer=peer)


def corpora(run: Shell, inputs: Inputs) -> None:
    corpus = inputs.name()
    run("topline corpus add", inputs.archive(), "--name", corpus)
    run("topline corpus report", corpus)
    run("topline corpus list", corpus)
    run("topline corpus stats", corpus)
    run("topline corpus remove", corpus, "--all")


def studies(run: Shell, inputs: Inputs) -> None:
    corpus, file = inputs.name(), inputs.folder / "study.toml"
    run("topline corpus add", inputs.archive("json"), "--name", corpus, note="(JSON)")
    file.write_text(inputs.study_file(corpus))
    run("topline study check", file)
    study = _study_id(run("topline study create", file))
    run("topline study open", study)
    someone = inputs.crowd(study)
    run("topline study report", study, "-o", inputs.folder / "report.html")
    run("topline study export", study, "-o", inputs.folder / "tables")
    run("topline study forget", study, someone)
    run("topline study close", study)
    run("topline study list")
    run("topline game clear", corpus, *(f"song{number}" for number in range(inputs.scale)))
    run("topline game list")
    run("topline game remove", corpus)
    if inputs.scale == 1:
        run("topline study new", "turing", "-o", inputs.folder / "new.toml")
        example = _study_id(run("topline study example", "models"))
        run("topline study close", example)
        run("topline study delete", example)


def _study_id(printed: str) -> str:
    return str(re.findall(r"Study (\w+) is", printed)[0])


def searches(run: Shell, inputs: Inputs) -> None:
    size = "--trials", 2 * inputs.scale, "--rounds", 10, "--condition", "automatic"
    run("topline simulate", *size, "-o", inputs.folder / "simulation", peer=TORCH)
    inputs.store_searches()
    run("topline search export", "-o", inputs.folder / "searches.csv")


def hosting(run: Shell, inputs: Inputs) -> None:
    if inputs.scale > 1:  # none of these takes an input
        return
    run("topline --help")
    run("topline migrate")
    run("topline doctor", peer=TORCH)
    run("topline models list")
    run("topline models show", "topline")
    key = run("topline keys create", inputs.name()).strip()
    run("topline keys list")
    run("topline keys revoke", key)
