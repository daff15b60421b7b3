"""Ingestion's speed beside pretty_midi and music21, and its growth with the number of files.

Times are CPU time. An ingestion is all of it: storing, queueing, reading, analysing, looking for
duplicates and reporting, on SQLite.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import music21
import pretty_midi

from benchmarks.analysis import data_folder, stripped
from benchmarks.report import Figure
from topline.ingest.files import read_song
from topline.ingest.tasks import corpus_stage
from topline.intake.sources import arrivals_in
from topline.jobs.stage import work_batch
from topline.settings import Settings
from topline.store.database import open_database
from topline.store.ingestions import progress, start_ingestion

_TOPLINE = Path(sys.executable).with_name("topline")


def run() -> Iterator[Figure]:
    data = data_folder()
    originals = sorted(data.glob("pop909/POP909/*/*0.mid"))
    corrected = sorted(data.glob("pop909-cl/POP909_processed/*.mid"))
    sheets = sorted(data.glob("openewld/dataset/*/*/*.mxl"))
    with tempfile.TemporaryDirectory() as scratch:
        merged = [stripped(path, [0]) for path in corrected if path.stem.endswith("0")]
        for kind, files in (
            ("three tracks", [p.read_bytes() for p in originals]),
            ("one merged part", merged),
        ):
            folder = _folder(Path(scratch, kind), files)
            paths = sorted(folder.iterdir())
            read_song(paths[0])  # loads the networks
            theirs = _each(lambda path: pretty_midi.PrettyMIDI(str(path)), paths)
            ours = _ingest(folder) / len(paths)
            yield Figure(f"MIDI, {kind}: ingestion for each file", 1000 * ours, "ms")
            yield Figure("  pretty_midi, just opening it", 1000 * theirs, "ms")
            yield Figure("  ratio", ours / theirs, "×", at_most=1)

        with warnings.catch_warnings(action="ignore"):
            theirs = _each(
                lambda path: music21.converter.parse(path, forceSource=True), sheets[::10]
            )
        ours = _each(read_song, sheets[::10])
        yield Figure("MusicXML: reading and analysing a lead sheet", 1000 * ours, "ms")
        yield Figure("  faster than music21's parse by", theirs / ours, "×", at_least=3)
        whole = sum(bool(song.melody and song.chords) for song in map(read_song, sheets))
        yield Figure("OpenEWLD with melody and chords", 100 * whole / len(sheets), "%", at_least=98)

        (start, _), (few, small), (many, large) = (
            _command(_folder(Path(scratch, str(n)), [p.read_bytes() for p in corrected[:n]]))
            for n in (1, 81, 801)
        )
        yield Figure("`topline corpus add` of one file", start, "s")
        yield Figure("  800 more files against 80 more: time", (many - start) / (few - start), "×")
        yield Figure("  peak memory with 81 files", small, "MB")
        yield Figure("  peak memory with 801 files", large, "MB")


def _folder(folder: Path, files: Sequence[bytes]) -> Path:
    folder.mkdir()
    for number, content in enumerate(files):
        (folder / f"{number}.mid").write_bytes(content)
    return folder


def _each(work: Callable[[Path], object], paths: Sequence[Path]) -> float:
    began = time.process_time()
    for path in paths:
        work(path)
    return (time.process_time() - began) / len(paths)


def _ingest(folder: Path) -> float:
    home = folder.with_name("home")
    db = open_database(Settings.model_validate({"home": home, "database_url": None}))
    began = time.process_time()
    ingestion, stage = start_ingestion(db, "songs", arrivals_in(folder)), corpus_stage(db)
    while work_batch(db, stage):
        pass
    seconds = time.process_time() - began
    with db.read() as connection:
        counts = progress(connection, ingestion)
    assert counts["taken"] + counts["duplicate"] == sum(counts.values()), counts
    db.engine.dispose()
    shutil.rmtree(home)
    return seconds


def _command(folder: Path) -> tuple[float, float]:
    """Its CPU seconds and its peak megabytes."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TOPLINE_")}
    environment["TOPLINE_HOME"] = f"{folder}-home"
    # A child's peak starts at its parent's size, so the command is the child of a small process.
    measure = (
        "import os, resource, sys; os.spawnv(os.P_WAIT, sys.argv[1], sys.argv[1:]); "
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
    )
    command = [sys.executable, "-c", measure, str(_TOPLINE), "corpus", "add", str(folder)]
    *_, seconds, megabytes = subprocess.check_output(command, env=environment, text=True).split()
    return float(seconds), float(megabytes)
