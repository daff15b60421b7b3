"""Section 4.4: the epochs in which a model is in tune but does not copy yet, and two cures."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from topline.cli.experiments.lab import measures
from topline.cli.experiments.lab.figures import curve, panels
from topline.cli.experiments.lab.frame import Outcome, Setting, table
from topline.cli.experiments.lab.measures import (
    Measures,
    copying,
    density,
    likelihood,
    sameness_of_takes,
    tuning,
)
from topline.cli.experiments.lab.runs import Songs, WordRun, paper_songs, word_models
from topline.cli.experiments.lab.samples import as_written, examples, rewritten
from topline.melody.models import MelodyModel

_BATCHES = 1, 16  # the size in the paper's program, and the one in our other experiments
_TEMPERATURES = 1, 0.1


def run(setting: Setting) -> Outcome:
    songs = paper_songs(setting)
    zone, last = ((1, 2, 3), 3) if setting.quick else ((5, 10, 20), 40)
    runs = {batch: word_models(setting, songs, WordRun(batch=batch), last) for batch in _BATCHES}
    by_epoch = {
        batch: {epoch: _measured(model, songs) for epoch, model in models.items()}
        for batch, models in runs.items()
    }
    real = as_written(songs.test)
    human = tuning(real) | density(real) | copying(real, songs.copies)

    cures = {"None": by_epoch[16][last], f"Stop at epoch {zone[1]}": by_epoch[16][zone[1]]}
    heard = {f"epoch-{epoch}": runs[1][epoch] for epoch in dict.fromkeys((1, zone[1], last))}
    for weight in (10,) if setting.quick else (10, 100):
        model = word_models(setting, songs, WordRun(copy_weight=weight), last)[last]
        cures[f"The paper's loss, weight {weight}"] = _measured(model, songs)
        heard |= {"copy-loss": model} if weight == 10 else {}
    guarded = runs[16][last]
    guarded.copies = songs.copies
    cures["The copy guard"] = _measured(guarded, songs)

    tables = {
        f"By epoch, in batches of {batch}": table("Epoch", rows | {"The test songs": human})
        for batch, rows in by_epoch.items()
    }
    variety = _variety(runs[1], zone, songs)
    tables["Notes that two takes of a song share, %"] = table("Takes from", variety)
    tables[f"Cures for copying, at epoch {last} in batches of 16"] = table("Cure", cures)
    return Outcome(tables, _figure(by_epoch, human), examples(heard, songs.copies))


def _measured(model: MelodyModel, songs: Songs) -> Measures:
    """Tuning is taken over chords that are new to the model; copying where it is likeliest."""
    held_out = rewritten(model, songs.test)
    return (
        tuning(held_out)
        | density(held_out)
        | copying(rewritten(model, songs.train), songs.copies)
        | likelihood(model, songs.test)
    )


def _variety(
    models: Mapping[int, MelodyModel], epochs: tuple[int, ...], songs: Songs
) -> dict[str, Measures]:
    rows: dict[str, Measures] = {}
    for temperature in _TEMPERATURES:
        versions = {f"Epoch {e}": rewritten(models[e], songs.test, temperature) for e in epochs}
        # A different take from each, so that no two share their random draws.
        versions["One of each"] = [
            [takes[place] for place, takes in enumerate(song)]
            for song in zip(*versions.values(), strict=True)
        ]
        for name, own in versions.items():
            rows.setdefault(name, {})[f"Temperature {temperature}"] = sameness_of_takes(own)
    return rows


def _figure(by_epoch: Mapping[int, Mapping[int, Measures]], human: Measures) -> Figure:
    shown = {
        measures.IN_SCALE: "Notes in scale, %",
        measures.BEYOND_CHANCE: "On the chord, in points beyond chance",
        measures.QUOTED: measures.QUOTED,
        measures.COPIED: measures.COPIED,
    }
    figure, axes = panels(*shown.values(), rows=2)
    for panel, measure in zip(axes, shown, strict=True):
        panel.axvspan(5, 20, color="green", alpha=0.07, label="the paper's safe zone")
        for batch, rows in by_epoch.items():
            curve(panel, list(rows), [row[measure] for row in rows.values()], f"batches of {batch}")
        panel.axhline(human[measure].value, color="grey", ls="--", label="test songs")
        panel.set_xlabel("Epoch")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure
