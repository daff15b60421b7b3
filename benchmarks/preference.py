"""The melody search beside stock BoTorch, on test targets. Stock takes about five minutes."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean

import httpx
import numpy as np

from benchmarks.analysis import data_folder
from benchmarks.preference_stock import rounds_to, stock_qeubo, stock_round
from benchmarks.report import Figure
from tests.stack import Stack, new_database, postgres_server, redis_server
from topline.ingest.datasets import DATASETS
from topline.music.search import DEFAULT_EXPLORATION, MAX_ROUNDS
from topline.preference.grid import Floats, Grids, contour, phrases
from topline.preference.likeness import variety
from topline.preference.optimiser import STOPS, Optimiser, shipped_optimiser
from topline.preference.simulation import trial
from topline.preference.simulation.distance import divergence
from topline.preference.simulation.methods import at_stop, random_search
from topline.preference.space import Frame
from topline.preference.training import hooks, reconstructed

RACES, RACE_ROUNDS = 16, 20
DEFAULT = at_stop(STOPS[DEFAULT_EXPLORATION])
CHOOSERS = {"exact": trial.Chooser(), "noisy": trial.Chooser(trial.NOISY)}


def run() -> Iterator[Figure]:
    optimiser = shipped_optimiser(Frame())
    yield from space(optimiser)
    yield from preview(optimiser)
    yield from against_random(optimiser)
    yield from against_stock(optimiser)
    yield from speed(optimiser)


def space(optimiser: Optimiser) -> Iterator[Figure]:
    random = np.random.default_rng(0)
    points = random.random((500, 4))
    here = optimiser.space.decode(points).grids
    near = optimiser.space.decode((points + random.normal(0, 0.02, points.shape)).clip(0, 1)).grids
    for name, there in (("0.02 apart in each dimension", near), ("at random", here[::-1])):
        yield Figure(f"soft-DTW between points {name}", fmean(map(divergence, here, there)))
    yield from _character("the space", here)
    if (folder := data_folder() / "pop909-structure").is_dir():
        test = phrases(m.song for m in DATASETS[folder.name].read(folder) if m.split == "test")
        yield from _character("test hooks", random.permutation(hooks(test))[:500])
        recall, precision = reconstructed(optimiser.space.networks.melody, test)
        yield Figure("test notes reconstructed from the full latent", 100 * recall, "%", 95)
        yield Figure("reconstructed notes that are right", 100 * precision, "%")


def _character(name: str, grids: Grids) -> Iterator[Figure]:
    onsets = grids >= 0
    moves = np.concatenate([np.abs(np.diff(grid[grid >= 0])) for grid in grids])
    rhythms = len(np.unique(onsets, axis=0))
    yield Figure(f"{name}: rhythms in {len(grids)} melodies", rhythms)
    yield Figure(f"{name}: notes", onsets.sum(1).mean())
    yield Figure(f"{name}: span", np.ptp(contour(grids), axis=1).mean(), "semitones")
    yield Figure(f"{name}: repeated pitches", 100 * np.mean(moves == 0), "%")
    yield Figure(f"{name}: leaps over a third", 100 * np.mean(moves > 4), "%")
    yield Figure(f"{name}: notes off the quavers", 100 * onsets[:, 1::2].sum() / onsets.sum(), "%")


def preview(optimiser: Optimiser) -> Iterator[Figure]:
    """The foretold variety against the one that came, whichever candidate was chosen."""
    errors = []
    for number, seed in enumerate(trial.seeds_of("test", 40)):
        own, target = optimiser._replace(seed=seed), trial.target_in(optimiser.space, seed)
        _, history = trial.play(own, DEFAULT, CHOOSERS["exact"], target, 1 + number % 20)
        foretold = own.varieties(history._replace(answers=history.answers[:-1]))
        favourite = history.melodies.at([int(history.choices().options[-1, 0])])
        for name, stop in STOPS.items():
            came = variety(favourite.joined(own.next_round(history, stop)).sounds)
            errors.append(abs(foretold[str(name)] - min(1, came / own.space.variety)))
    yield Figure("mean error of the variety preview (random melodies are 1)", fmean(errors))


def against_random(optimiser: Optimiser) -> Iterator[Figure]:
    seeds = trial.seeds_of("test", 100)
    for name, chooser in CHOOSERS.items():
        ours, random = (
            trial.play_many(optimiser, method, chooser, seeds, 15).distance.mean(0)
            for method in (DEFAULT, random_search)
        )
        lead = (random / ours)[1:].min()
        yield Figure(f"{name} chooser: least lead over random search, rounds 2-15", lead, "×", 1)
        if name == "exact":
            sixty = fmean(_best_of(60, optimiser, seed) for seed in seeds)
            yield Figure("distance after 15 rounds", ours[-1])
            yield Figure("distance of the best of 60 random candidates", sixty)
            yield Figure("closer after 15 rounds than the best of 60", sixty / ours[-1], "×", 2)


def _best_of(count: int, optimiser: Optimiser, seed: int) -> float:
    shown = optimiser.space.decode(np.random.default_rng([seed, 4, 4]).random((count, 4)))
    return float(trial.by_soft_dtw(shown, trial.target_in(optimiser.space, seed)).min())


def against_stock(optimiser: Optimiser) -> Iterator[Figure]:
    """The goal is the least mean distance that stock reaches, so each counts its first arrival."""
    seeds = trial.seeds_of("test", RACES)
    for (name, chooser), goal in zip(CHOOSERS.items(), (2, 1.3), strict=True):
        ours, stock = (
            trial.play_many(optimiser, method, chooser, seeds, RACE_ROUNDS).distance
            for method in (DEFAULT, stock_qeubo)
        )
        reached = stock.mean(0).min()
        yield Figure(f"{name} chooser: stock qEUBO's best mean distance", reached)
        yield Figure(f"{name} chooser: stock's rounds to it", rounds_to(stock, reached))
        yield Figure(f"{name} chooser: our rounds to it", rounds_to(ours, reached))
        yield Figure(f"{name} chooser: fewer rounds than stock", _fewer(ours, stock), "×", goal)
        draws = np.random.default_rng(0).integers(RACES, size=(2000, RACES))
        low, high = np.percentile([_fewer(ours[d], stock[d]) for d in draws], [2.5, 97.5])
        yield Figure(f"{name} chooser: its 95% bootstrap interval, from", low, "×")
        yield Figure(f"{name} chooser: its 95% bootstrap interval, to", high, "×")


def _fewer(ours: Floats, stock: Floats) -> float:
    reached = stock.mean(0).min()
    return rounds_to(stock, reached) / rounds_to(ours, reached)


def speed(optimiser: Optimiser) -> Iterator[Figure]:
    """Both sides fit the same histories from nothing, and decode what they propose."""
    ours, stock = [], []
    for seed in trial.seeds_of("test", 7):
        own, target = optimiser._replace(seed=seed), trial.target_in(optimiser.space, seed)
        _, history = trial.play(own, DEFAULT, CHOOSERS["exact"], target, 49)
        ours += [_cpu_ms(partial(DEFAULT, own, history, 0)) for _ in range(9)]
        stock.append(_cpu_ms(partial(stock_round, own, history, 0.64)))
    theirs = float(np.median(stock))
    yield Figure("stock BoTorch: fit and propose at round 50", theirs, "ms")
    yield Figure("fit and propose at round 50", float(np.median(ours)), "ms")
    yield Figure("faster than stock", theirs / float(np.median(ours)), "×", 100)
    yield from served(min(theirs / 10, 100))


def _cpu_ms(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def served(goal: float) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as home:
        with Stack({"TOPLINE_HOME": home}) as stack:
            yield from _rounds_through("embedded", stack.url, goal)
        with postgres_server() as server, redis_server() as broker:
            shared = {"TOPLINE_DATABASE_URL": new_database(server), "TOPLINE_BROKER_URL": broker}
            with (
                tempfile.TemporaryFile("w") as log,
                Stack({"TOPLINE_HOME": home} | shared, ("preference",), log=log) as stack,
            ):
                yield from _rounds_through("Postgres and Redis", stack.url, goal)


def _rounds_through(name: str, url: str, goal: float) -> Iterator[Figure]:
    random, times = np.random.default_rng(0), []
    with httpx.Client(base_url=url, timeout=90, headers={"Prefer": "wait=60"}) as api:
        api.post("/v1/searches").raise_for_status()
        time.sleep(10)  # the other embedded workers are still loading
        answer = api.post("/v1/searches", json={"seed": 0, "key": "Em", "chords": "Em C"})
        yield Figure(
            f"{name}: first round in a new key", answer.elapsed.total_seconds() * 1e3, "ms"
        )
        for number in range(1, MAX_ROUNDS):
            shown = answer.raise_for_status().json()
            choice = {"round": number, "candidate": shown["candidates"][random.integers(4)]["id"]}
            answer = api.post(f"/v1/searches/{shown['id']}/choices", json=choice)
            times.append(answer.elapsed.total_seconds() * 1e3)
    for rounds, some in (("2-100", times[:99]), (f"251-{MAX_ROUNDS}", times[249:])):
        p95 = float(np.percentile(some, 95))
        yield Figure(f"{name}: p95 of a whole round, rounds {rounds}", p95, "ms", at_most=goal)
