"""Both melody models against the baseline sampler, in CPU time on one thread."""

import contextlib
import io
import itertools
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import torch

from benchmarks.baseline import baseline_seconds_a_note, cpu_seconds
from benchmarks.report import Figure
from topline.cli.main import main, tune_process
from topline.cli.writer import ready_model, stored_model, write_songs
from topline.melody.brief import brief_of
from topline.melody.models import network_of
from topline.melody.training import Schedule, train
from topline.melody.word_lstm.course import WordCourse
from topline.melody.word_lstm.network import Network
from topline.music.pitch import Range
from topline.music.request import Compose, Rewrite
from topline.music.samples import windows
from topline.music.song import Song, stored_song
from topline.structure.planning import plan


def run() -> Iterator[Figure]:
    yield Figure("baseline sampler", 1e6 * baseline_seconds_a_note(), "µs a note")
    for model, sampling_goal, command_goal in (("word-lstm", 10, 8), ("topline", None, 4)):
        yield _speed(f"{model}: batched sampling", *_sampling(model), sampling_goal)
        yield _speed(f"{model}: compose --count 512 --format json", *_command(model), command_goal)
    seeds = range(100, 110)
    notes = sum(len(_compose(Compose(seed=seed)).melody) for seed in seeds)
    seconds = cpu_seconds(lambda: [_compose(Compose(seed=seed)) for seed in seeds])
    ratio = seconds / notes / baseline_seconds_a_note()
    yield Figure("topline: one warm song", 1e3 * seconds / len(seeds), "ms")
    yield Figure("topline: one warm song, over the baseline's time", ratio, "×", at_most=4)
    for bars in (64, 512):
        request = Compose(seed=1, form=f"verse:8 x{bars // 16} chorus:8 x{bars // 16}")
        song = _compose(request)
        for name, work in (
            ("compose", partial(_compose, request)),
            ("rewrite the last 8", partial(_compose, Rewrite(bars=f"{bars - 7}-{bars}"), song)),
            ("score", partial(ready_model("topline").score, song)),
        ):
            yield Figure(f"topline, {bars} bars: {name}", 1e3 * cpu_seconds(work, 2), "ms")
    batched, single = _training_rate(96, 40), _training_rate(1, 4)
    yield Figure("word-lstm: training", batched, "samples/s")
    yield Figure("word-lstm: training, over batch size 1", batched / single, "×", at_least=10)


def _compose(request: Compose | Rewrite, song: Song | None = None) -> Song:
    return next(write_songs([(request, song)]))


def _speed(name: str, notes: int, seconds: float, goal: float | None) -> Figure:
    """The baseline is timed again beside each figure, since a machine's speed drifts."""
    ratio = baseline_seconds_a_note() * notes / seconds
    return Figure(f"{name} ({notes / seconds:,.0f} notes/s)", ratio, "×", at_least=goal)


def _sampling(name: str) -> tuple[int, float]:
    model, requests = ready_model(name), [Compose(seed=seed) for seed in range(256)]
    briefs = [brief_of(request, plan(request, None)) for request in requests]
    return sum(map(len, model.write(briefs))), cpu_seconds(lambda: model.write(briefs))


def _command(model: str) -> tuple[int, float]:
    """The command runs in this process, which leaves its start-up out."""
    tune_process()
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        runs = itertools.count()
        options = f"compose --count 512 --format json --seed 1000 --model {model} -o".split()
        seconds = cpu_seconds(lambda: main([*options, f"{folder}/{next(runs)}"]), 2)
        songs = (stored_song(path.read_bytes()) for path in Path(folder, "0").iterdir())
        return sum(len(song.melody) for song in songs), seconds


def _training_rate(batch: int, songs: int) -> float:
    """Two-bar samples a second through the real training loop, on the model's own songs."""
    corpus = list(write_songs((Compose(seed=s, model="word-lstm"), None) for s in range(songs)))
    network = network_of(stored_model("word-lstm"))
    assert isinstance(network, Network)
    torch.manual_seed(0)
    course = WordCourse(network, corpus, corpus[:1], batch, Range(60, 72), 0.0001)
    seconds = cpu_seconds(lambda: train(network, course, Schedule(1, 0.001)), 2)
    return sum(len(windows(song)) for song in corpus) / seconds
