"""The render stage. A job's subject is the file's name.

SONG.mp3 and SONG.wav are a song's audio, and SONG.wide and SONG.narrow its engraved pages.
NAME.bank is an instrument's notes, for which the payload holds the arguments of `bank`.
"""

import json
from collections.abc import Sequence

from sqlalchemy import Connection

from topline.errors import InputError
from topline.export import export
from topline.jobs.rows import Job
from topline.jobs.stage import Stage
from topline.music.song import stored_song
from topline.render.bank import bank
from topline.render.engraving import WIDTHS, engrave
from topline.store.database import Database
from topline.store.renders import fail_render, keep_render
from topline.store.songs import find_song


def stages(db: Database) -> list[Stage[bytes]]:
    def render(job: Job) -> bytes:
        song_id, ending = job.subject.split(".")
        if ending == "bank":
            return bank(**json.loads(job.payload), soundfont=db.settings.soundfont)
        with db.read() as connection:
            row = find_song(connection, song_id)
        if not row:
            raise InputError("song", "it has been deleted")
        song = stored_song(row.document)
        if ending in WIDTHS:
            return json.dumps(engrave(song, WIDTHS[ending])).encode()
        return export(song, ending, db.settings.soundfont)

    def finish(connection: Connection, done: Sequence[tuple[Job, bytes]]) -> None:
        for job, content in done:
            keep_render(connection, job.subject, content, db.settings.audio_cache_mb << 20)

    return [
        Stage(
            "render",
            lambda jobs: [render(job) for job in jobs],
            finish,
            lambda connection, job, reason: fail_render(connection, job.subject, reason),
        )
    ]
