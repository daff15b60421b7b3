"""Everything that `topline evaluate` measures, as data and as text."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from topline.cli.evaluation.turing import rewrites, turing_test
from topline.melody.models import MelodyModel
from topline.melody.scoring import total
from topline.music.guard import COPY_RUN
from topline.music.song import Song, single_line

FIT_JUDGE = 0.95  # the AUC that a judge must reach on the control for its other verdicts to count


def single_key(song: Song) -> bool:
    return "keys" not in song.origin and not any(section.key for section in song.sections)


def measure(model: MelodyModel, songs: Sequence[Song], seed: int) -> dict[str, Any]:
    scores = [model.score(song) for song in songs]
    draws = np.random.default_rng(0).integers(len(songs), size=(1000, len(songs)))
    notes, nats, new_notes, new_nats = np.array(scores)[draws].sum(1).T
    rewritten = rewrites(model, songs, seed)
    longest = [song.origin["longest_match"] for song in rewritten]
    human = [model.copies.longest_match(single_line(song.melody)) for song in songs]
    return {
        "model": model.card.reference,
        "notes": total(scores).notes,
        "nats": _with_interval(total(scores).per_note, nats / notes),
        "nats_first_heard": _with_interval(total(scores).per_new_note, new_nats / new_notes),
        "auc": turing_test(songs, rewritten),
        "longest_match": {"median": float(np.median(longest)), "most": max(longest)},
        "human_songs_with_a_copy": float(np.mean(np.array(human) >= COPY_RUN)),
    }


def _with_interval(value: float, resampled: np.ndarray) -> list[float]:
    return [value, *np.quantile(resampled, [0.025, 0.975]).tolist()]


def table(measured: Sequence[dict[str, Any]]) -> Iterator[str]:
    """A column for each model. The last is the control, on which each judge must prove itself."""

    def row(name: str, cells: Sequence[str]) -> str:
        return f"{name:<30}" + "".join(f"{cell:<32}" for cell in cells).rstrip()

    def interval(figure: Sequence[float]) -> str:
        return "{:.3f} ({:.3f} to {:.3f})".format(*figure)

    yield row("", [model["model"] for model in measured])
    yield row("nats a sung note", [interval(model["nats"]) for model in measured])
    yield row("  heard for the first time", [interval(m["nats_first_heard"]) for m in measured])
    for level, verdicts in measured[-1]["auc"].items():
        for judge, control in verdicts.items():
            cells = [interval(model["auc"][level][judge]) for model in measured]
            unfit = ["too weak to count"] if control.auc < FIT_JUDGE else []
            yield row(f"AUC, {level}, {judge}", cells + unfit)
    matches = ["median {median:g}, most {most}".format(**m["longest_match"]) for m in measured]
    yield row("longest match, in notes", matches)
    yield row("human songs with a copy", [f"{m['human_songs_with_a_copy']:.1%}" for m in measured])
