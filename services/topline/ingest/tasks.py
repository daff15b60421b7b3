"""The ingest stage. A job is one file; its subject is the ingestion, its payload the file's row."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row

from topline.errors import InputError
from topline.ingest import single_song
from topline.ingest.files import song_from_bytes
from topline.ingest.fingerprint import fingerprint
from topline.intake.formats import format_of
from topline.intake.labels import labels_from_json
from topline.intake.sources import cause_of
from topline.jobs.rows import Job
from topline.jobs.stage import Stage
from topline.music.corpus import CorpusSong, split_by_digit
from topline.music.song import Song
from topline.music.trainable import why_untrainable
from topline.store import corpora, ingestions
from topline.store.database import Database

_SAME_SONG = 0.75  # the share of their fingerprints that two copies have in common
_ALWAYS_TRAINED_ON = 8  # songs; a smaller corpus has none to hold out


class _Reading(NamedTuple):
    file: Row[Any]
    song: Song | None = None  # None if it was refused, or is known already
    marks: Sequence[int] = ()
    refusal: str = ""


def stages(db: Database) -> list[Stage[Any]]:
    return [corpus_stage(db), single_song.stage()]


def corpus_stage(db: Database) -> Stage[_Reading | None]:
    def work(jobs: Sequence[Job]) -> list[_Reading | None]:
        with db.read() as connection:
            files = ingestions.waiting_files(connection, [int(job.payload) for job in jobs])
        # A file is gone if its corpus was removed meanwhile.
        return [_read(files[row]) if (row := int(job.payload)) in files else None for job in jobs]

    def fail(connection: Connection, job: Job, reason: str) -> None:
        cause = f"{reason}; export it again, and report this if it opens in other programs"
        ingestions.report(connection, int(job.payload), "refused", cause)

    return Stage(ingestions.QUEUE, work, _finish, fail, batch=16)


def _read(file: Row[Any]) -> _Reading:
    if file.known_as and file.labels in (None, file.known_labels):
        return _Reading(file)
    try:
        labels = labels_from_json((file.labels or "{}").encode())
        song = song_from_bytes(file.content, file.name, labels)
    except InputError as error:
        return _Reading(file, refusal=cause_of(error))
    return _Reading(file, song, fingerprint(song))


def _finish(connection: Connection, done: Sequence[tuple[Job, _Reading | None]]) -> None:
    readings = [reading for _, reading in done if reading]
    names = sorted({reading.file.corpus for reading in readings})
    existing = [corpus for corpus in names if ingestions.lock_corpus(connection, corpus)]
    for reading in readings:
        if reading.file.corpus in existing:
            ingestions.report(connection, reading.file.id, *_store(connection, reading))


def _store(connection: Connection, reading: _Reading) -> tuple[ingestions.Outcome, str, str | None]:
    """What became of a file, why, and the song that now stands for it."""
    file, song, marks, refusal = reading
    if refusal:
        return "refused", refusal, None
    if not song:
        return "duplicate", f"the same file is already here as {file.known_as}", file.known_as
    source = corpora.Source(file.name, file.digest, file.content, file.labels)
    remarks = _remarks(song, file.content)
    if file.known_as:
        corpora.correct_song(connection, file.corpus, file.known_as, song, marks, file.labels)
        return "corrected", remarks, file.known_as
    twin, shared = corpora.closest_song(connection, file.corpus, marks)
    if twin and shared >= _SAME_SONG:
        mend = "remove that song to add this one in its place"
        return "duplicate", f"it has the melody of {twin}, perhaps transposed; {mend}", twin
    name = corpora.free_name(connection, file.corpus, PurePosixPath(file.name).stem)
    # By its fingerprint, so that versions of one tune tend to fall on the same side.
    spare = corpora.has_songs(connection, file.corpus, _ALWAYS_TRAINED_ON)
    member = CorpusSong(name, split_by_digit(marks[0]) if spare else "train", song)
    corpora.add_own_song(connection, file.corpus, member, marks, source)
    return "taken", remarks, member.name


def _remarks(song: Song, content: bytes) -> str:
    # A JSON file's origin is whatever its author put there.
    remarks = [] if format_of(content) == "json" else song.origin.get("remarks", [])
    unfit = why_untrainable(song)
    return "; ".join([f"no model will train on it, as {unfit}", *remarks] if unfit else remarks)
