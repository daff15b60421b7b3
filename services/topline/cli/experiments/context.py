"""Section 4.1: conditioning on 1, 2 and 4 bars of chords, against continuity and copying."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from topline.cli.experiments.lab.estimates import percent, ratio
from topline.cli.experiments.lab.figures import curve, panels
from topline.cli.experiments.lab.frame import Outcome, Setting, table
from topline.cli.experiments.lab.measures import (
    COPIED,
    QUOTED,
    Measures,
    copying,
    likelihood,
    totals,
)
from topline.cli.experiments.lab.runs import Songs, WordRun, paper_songs, word_models
from topline.cli.experiments.lab.samples import Versions, as_written, examples, rewritten
from topline.melody.sixteenths import BAR_SLOTS
from topline.melody.word_lstm.conditions import Pair, conditions
from topline.music.metrics import melody_statistics, note_table
from topline.music.song import Song

_LENGTHS = {"1 bar": 1, "2 bars": 2, "4 bars": 4}
_BARS_A_BATCH = 32  # so that every length gets as many updates in an epoch
_LEAP, _RHYTHM = "Leap over a barline, semitones", "Onsets as two bars before, %"


def run(setting: Setting) -> Outcome:
    songs, epochs = paper_songs(setting), (1, 3) if setting.quick else (10, 40)
    rows: dict[tuple[str, int], Measures] = {}
    early = {}
    for name, bars in _LENGTHS.items():
        models = word_models(setting, songs, WordRun(bars, _BARS_A_BATCH // bars), epochs[-1])
        early[name.replace(" ", "-")] = models[epochs[0]]
        for epoch in epochs:
            model = models[epoch]
            rows[name, epoch] = (
                _continuity(rewritten(model, songs.test))
                | copying(rewritten(model, songs.train), songs.copies)
                | likelihood(model, songs.test)
            )
    human = _continuity(as_written(songs.test)) | copying(as_written(songs.test), songs.copies)

    measures = _LEAP, _RHYTHM, QUOTED, COPIED
    figure, axes = panels(*measures)
    for panel, measure in zip(axes, measures, strict=True):
        for epoch in epochs:
            points = [rows[name, epoch][measure] for name in _LENGTHS]
            curve(panel, list(_LENGTHS), points, f"epoch {epoch}")
        panel.axhline(human[measure].value, color="grey", ls="--", label="test songs")
    axes[-1].legend(frameon=False)
    named = {f"{name}, epoch {epoch}": row for (name, epoch), row in rows.items()}
    sparsity = {name: _sparsity(songs, bars) for name, bars in _LENGTHS.items()}
    return Outcome(
        {
            "Continuity and copying": table("Context", named | {"The test songs": human}),
            "Sparsity": table("Context", sparsity),
        },
        figure,
        examples(early, songs.copies),
    )


def _continuity(versions: Versions) -> Measures:
    """Whether the line joins up, and whether its rhythm has a theme that returns."""

    def count(song: Song) -> Sequence[float]:
        notes = note_table(song)
        leaps = np.abs(np.diff(notes["pitch"]))[np.diff(notes["start"] // BAR_SLOTS) == 1]
        rhythm = melody_statistics(notes, song.bars)[f"same onsets at lag {2 * BAR_SLOTS}"]
        return leaps.sum(), len(leaps), rhythm, 1

    semitones, barlines, rhythm, takes = totals(count, versions)
    return {_LEAP: ratio(semitones, barlines), _RHYTHM: percent(rhythm, takes)}


def _sparsity(songs: Songs, bars: int) -> Measures:
    """Where only one song has a condition, all that the model can learn for it is that song."""
    sung_by: defaultdict[tuple[int, Pair], set[int]] = defaultdict(set)
    for place, song in enumerate(songs.train):
        for c in conditions(song, bars):
            sung_by[c.part, c.pair].add(place)

    def shared_by(count: int, among: list[Song]) -> list[tuple[int, int]]:
        sizes = ([len(sung_by[c.part, c.pair]) for c in conditions(s, bars)] for s in among)
        return [(own.count(count), len(own)) for own in sizes]

    return {
        "Training windows whose condition is in one song, %": percent(
            *np.transpose(shared_by(1, songs.train))
        ),
        "Test windows whose condition is new, %": percent(*np.transpose(shared_by(0, songs.test))),
    }
