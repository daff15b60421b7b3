"""Songs, files and studies drawn afresh for each run, so that nothing is tuned to them."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

import pretty_midi
from msgspec.structs import replace
from sqlalchemy import select

from benchmarks.study import fill
from topline.cli.services import stages_of
from topline.export import export
from topline.jobs.stage import work_batch
from topline.music.chord import parse_chord
from topline.music.form import parse_form
from topline.music.search import Search
from topline.music.song import BAR, BEAT, ChordSpan, Note, Song
from topline.settings import Settings
from topline.store.database import Database, open_database
from topline.store.participants import participants
from topline.store.searches import add_search

_FORM = "intro:3 verse:8 pre-chorus:4 chorus:8 verse:8 bridge:4 chorus:8 outro:7 "  # 50 bars
_CHORDS = ("C", "Dm7", "Em", "F", "G", "Am", "G/B", "Fmaj7")
_SCALE = (57, 59, 60, 62, 64, 65, 67, 69, 71, 72, 74, 76)
_STUDY = """
title = "Drawn at random"
design = "turing"
participants = {people}
trials = 3
systems = [
  {{ name = "Drawn", corpus = "{corpus}", human = true, splits = ["train", "validation", "test"] }},
  {{ name = "topline", model = "topline" }},
]
clips = {{ songs = {songs}, seconds = 5 }}
rehearsal = {{ listening = 0 }}
texts = {{ consent = "May we?", debrief = "That was all." }}
"""


@dataclass(frozen=True)
class Inputs:
    scale: int  # 1 for the usual size, or 10
    random: Random
    home: Path  # Topline's
    folder: Path  # for files in and out

    @property
    def form(self) -> str:
        return _FORM * self.scale

    def seed(self) -> int:
        return self.random.randrange(2**31)

    def name(self) -> str:
        return f"n{self.seed()}"

    @cached_property
    def song(self) -> Song:
        return self._drawn(self.form)

    @property
    def opening(self) -> Song:
        return self._drawn(f"verse:{8 * self.scale}")

    @property
    def last_verse(self) -> str:
        return f"{self.song.bars - 26}-{self.song.bars - 19}"

    def file(self, ending: str, song: Song | None = None) -> Path:
        song, path = song or self.song, self.folder / f"{self.name()}.{ending}"
        path.write_bytes(_foreign_midi(song) if ending == "mid" else export(song, ending))
        return path

    def archive(self, ending: str = "mid") -> Path:
        """Twelve songs of the usual length for each unit of scale."""
        path = self.folder / f"{self.name()}.zip"
        with zipfile.ZipFile(path, "w") as archive:
            for number in range(12 * self.scale):
                archive.write(self.file(ending, self._drawn(_FORM)), f"song{number}.{ending}")
        return path

    def study_file(self, corpus: str) -> str:
        return _STUDY.format(corpus=corpus, songs=6 * self.scale, people=110 * self.scale)

    def crowd(self, study_id: str) -> str:
        """Store a hundred finishers for each unit of scale, and return one's pseudonym."""
        with self._database() as db:
            fill(db, study_id, 100 * self.scale)
            with db.read() as connection:
                people = select(participants.c.pseudonym).filter_by(study_id=study_id)
                return str(connection.scalar(people))

    def store_searches(self) -> None:
        """Fifteen first rounds for each unit of scale."""
        with self._database() as db:
            with db.write() as connection:
                for _ in range(15 * self.scale):
                    add_search(connection, Search(seed=self.seed()))
            [stage] = stages_of("preference", db)
            while work_batch(db, stage):
                pass

    @contextmanager
    def _database(self) -> Iterator[Database]:
        db = open_database(Settings.model_validate({"home": self.home, "database_url": None}))
        yield db
        db.engine.dispose()

    def _drawn(self, form: str) -> Song:
        """A random walk over random chords."""
        random = self.random
        song = Song(key="C major", tempo=random.randint(76, 120), sections=parse_form(form))
        chords = [ChordSpan(random.choice(_CHORDS), at, BAR) for at in range(0, song.ticks, BAR)]
        melody, step = [], len(_SCALE) // 2
        for section, time, end in song.spans():
            while section.sung and time + (gap := random.choice((6, 12, 12, 18, 24, 36))) <= end:
                step = min(max(step + random.randint(-2, 2), 0), len(_SCALE) - 1)
                melody.append(Note(_SCALE[step], time, min(gap, BEAT)))
                time += gap
        return replace(song, title=self.name(), chords=chords, melody=melody)


def _foreign_midi(song: Song) -> bytes:
    """As another program would write it: with no key, chord or section, and no track named."""
    midi, second = pretty_midi.PrettyMIDI(None, 480, song.tempo), 60 / song.tempo / BEAT
    keys = [
        Note(48 + tone, beat, BEAT)
        for span in song.chords
        for tone in parse_chord(span.symbol).tones
        for beat in range(span.start, span.end, BEAT)
    ]
    for program, notes in ((73, song.melody), (0, keys)):
        track = pretty_midi.Instrument(program)
        track.notes = [
            pretty_midi.Note(90, n.pitch, n.start * second, n.end * second) for n in notes
        ]
        midi.instruments.append(track)
    content = io.BytesIO()
    midi.write(content)
    return content.getvalue()
