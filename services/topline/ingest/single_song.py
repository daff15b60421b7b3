"""The upload stage: one file becomes a stored song, and joins no corpus."""

import json
from base64 import b64decode
from collections.abc import Sequence

from msgspec.structs import replace
from sqlalchemy import Connection

from topline.ingest.files import song_from_bytes, title_from
from topline.jobs.orders import fail_order
from topline.jobs.rows import Job
from topline.jobs.stage import Stage
from topline.music.song import Song
from topline.store.songs import finish_songs


def stage() -> Stage[Song]:
    return Stage("upload", lambda jobs: [_read(job) for job in jobs], _finish, fail_order)


def _read(job: Job) -> Song:
    file = json.loads(job.payload)
    song = song_from_bytes(b64decode(file["content"]), file["name"])
    return replace(song, title=song.title or title_from(file["name"]))


def _finish(connection: Connection, done: Sequence[tuple[Job, Song]]) -> None:
    finish_songs(connection, {job.subject: song for job, song in done})
