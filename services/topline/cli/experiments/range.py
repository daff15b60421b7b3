"""Section 3.3: what the range regulariser buys, and what it costs."""

from collections.abc import Sequence

import numpy as np

from topline.cli.experiments.lab.estimates import percent, ratio
from topline.cli.experiments.lab.figures import curve, panels
from topline.cli.experiments.lab.frame import Outcome, Setting, table
from topline.cli.experiments.lab.measures import NATS, Measures, density, totals
from topline.cli.experiments.lab.runs import RANGE, WordRun, paper_songs, word_models
from topline.cli.experiments.lab.samples import as_written, examples, rewritten
from topline.melody.word_lstm.sentences import training_sentences
from topline.music.song import Song

_OUTSIDE, _COST = "Outside 60–72, %", "Nats more than μ = 0"


def run(setting: Setting) -> Outcome:
    songs, epochs = paper_songs(setting), 3 if setting.quick else 10
    weights = (0, 0.0001, 1) if setting.quick else (0, 0.0001, 0.001, 0.01, 0.1, 0.3, 1)
    names = [f"{weight:g}" for weight in weights]
    runs = {name: WordRun(range_weight=weight) for name, weight in zip(names, weights, strict=True)}
    runs["0, another seed"] = WordRun(range_weight=0, seed=1)
    models = {name: word_models(setting, songs, run, epochs)[epochs] for name, run in runs.items()}

    scores = {name: np.array([m.score(s) for s in songs.test]).T for name, m in models.items()}
    rows: dict[str, Measures] = {}
    for name, model in models.items():
        notes, nats, *_ = scores[name]
        versions = rewritten(model, songs.test)
        rows[name] = {
            _OUTSIDE: percent(*totals(_sung_outside, versions)),
            **density(versions),
            NATS: ratio(nats, notes),
            _COST: ratio(nats - scores["0"][1], notes),
        }
    human = percent(*totals(_taught_outside, as_written(songs.train)))
    rows["The training songs"] = {_OUTSIDE: human, **density(as_written(songs.train))}

    figure, axes = panels(
        "Notes outside 60–72, %", "Nats a note on test songs, less those at μ = 0"
    )
    for panel, measure in zip(axes, (_OUTSIDE, _COST), strict=True):
        curve(panel, names, [rows[name][measure] for name in names])
        panel.set_xlabel("μ")
    axes[0].axhline(human.value, color="grey", ls="--", label="the training songs")
    axes[0].set_ylim(0)
    axes[0].legend(frameon=False)
    return Outcome(
        {f"After {epochs} epochs": table("μ", rows)},
        figure,
        examples({f"mu-{name}": models[name] for name in ("0.0001", "1")}, songs.copies),
    )


def _outside(pitches: Sequence[int]) -> tuple[int, int]:
    return sum(not RANGE.low <= pitch <= RANGE.high for pitch in pitches), len(pitches)


def _sung_outside(song: Song) -> tuple[int, int]:
    return _outside([note.pitch for note in song.melody])


def _taught_outside(song: Song) -> tuple[int, int]:
    """In the octave in which the model learns the song."""
    return _outside([word.pitch for _, words in training_sentences([song]) for word in words])
