"""What an experiment is given, what it returns, and how that is written out."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
from matplotlib.figure import Figure

from topline.cli.experiments.lab.estimates import Estimate
from topline.errors import InputError
from topline.export import export
from topline.files import write_whole
from topline.music.corpus import CorpusSong
from topline.music.song import Song
from topline.store.corpora import songs_of
from topline.store.database import Database

Row = Mapping[str, str | float | Estimate]  # by heading; the first cell names the row


@dataclass(frozen=True)
class Setting:
    db: Database
    device: torch.device
    quick: bool  # a run of under a minute, which shows that it works and proves nothing
    folder: Path  # this experiment's own, for its results and any checkpoints
    data: Path  # holds public data sets as they were downloaded, each under its name

    def corpus(self, name: str) -> list[CorpusSong]:
        with self.db.read() as connection:
            return list(songs_of(connection, name, ["train", "validation", "test"]))

    def dataset(self, name: str) -> Path:
        """The files of a data set that is not a corpus."""
        if not (self.data / name).is_dir():
            raise InputError(
                "data", f"{self.data} has no {name}; run `topline corpus download {self.data}`"
            )
        return self.data / name


class Outcome(NamedTuple):
    tables: Mapping[str, Sequence[Row]]  # by title
    figure: Figure
    songs: Mapping[str, Song | bytes]  # by file stem; bytes are a MIDI file


def table(heading: str, rows: Mapping[Any, Row]) -> list[Row]:
    """The rows, each with its name in a first column."""
    return [{heading: name, **row} for name, row in rows.items()]


def write(outcome: Outcome, folder: Path) -> None:
    picture = io.BytesIO()
    outcome.figure.savefig(picture, format="png", dpi=100)
    write_whole(folder / "figure.png", picture.getvalue())
    write_whole(folder / "results.csv", _csv(outcome.tables))
    for stem, song in outcome.songs.items():
        midi = song if isinstance(song, bytes) else export(song, "mid")
        write_whole(folder / f"{stem}.mid", midi)


def markdown(tables: Mapping[str, Sequence[Row]]) -> Iterator[str]:
    for title, rows in tables.items():
        headings = list(dict.fromkeys(heading for row in rows for heading in row))
        lines = [headings, *([_cell(row.get(h, "")) for h in headings] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        yield from (title, "")
        yield from (f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
        yield ""


def _cell(value: str | float | Estimate) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def _csv(tables: Mapping[str, Sequence[Row]]) -> bytes:
    text = io.StringIO()
    lines = csv.writer(text, lineterminator="\n")
    lines.writerow(["table", "row", "measure", "value", "low", "high"])
    for title, rows in tables.items():
        for row in rows:
            (_, name), *cells = row.items()
            for measure, cell in cells:
                parts = cell if isinstance(cell, Estimate) else (cell, "", "")
                lines.writerow([title, _cell(name), measure, *map(_cell, parts)])
    return text.getvalue().encode()
