"""The stage that renders a set of clips a few at a time, as the models deliver them."""

import hashlib
import json
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import Connection, Row

from topline.cores import on_all_cores
from topline.jobs.rows import BULK, Job, enqueue
from topline.jobs.stage import Stage
from topline.music.song import song_to_json, stored_song
from topline.store import clips
from topline.store.database import Database
from topline.study.stimuli.excerpts import plain_clip
from topline.study.stimuli.orders import QUEUE, Recipe

_AT_ONCE = 8  # clips; a report never waits longer than these take
_PAUSE = 0.2  # seconds, while the models have nothing ready
Made = dict[str, dict[str, Any]]  # each clip's new columns


def stage(db: Database) -> Stage[Made]:
    def render(job: Job) -> Made:
        with db.read() as connection:
            clip_set = clips.find_clip_set(connection, job.subject)
            ready = clips.renderable(connection, job.subject, _AT_ONCE)
        if not (clip_set and ready):
            time.sleep(_PAUSE)
            return {}
        recipe = msgspec.json.decode(clip_set.recipe, type=Recipe)
        rendered = partial(_rendered, recipe=recipe, soundfont=db.settings.soundfont)
        return dict(zip((clip.name for clip in ready), on_all_cores(rendered, ready), strict=True))

    def finish(connection: Connection, done: Sequence[tuple[Job, Made]]) -> None:
        for job, made in done:
            for name, columns in made.items():
                clips.update_clip(connection, job.subject, name, **columns)
            finished, total = clips.clip_progress(connection, job.subject)
            if finished < total:
                enqueue(connection, QUEUE, job.subject, priority=BULK)
            elif clip_set := clips.find_clip_set(connection, job.subject):
                _freeze(connection, clip_set)

    return Stage(
        QUEUE,
        lambda jobs: [render(job) for job in jobs],
        finish,
        lambda connection, job, why: clips.update_clip_set(connection, job.subject, error=why),
    )


def _rendered(clip: Row[Any], recipe: Recipe, soundfont: Path | None) -> dict[str, Any]:
    from topline.study.stimuli.sounds import check_sound, clip_sound

    if clip.song is None:
        audio, document = check_sound(clip.name), None
    elif not clip.document:
        return {"error": clip.error or "its song was deleted"}
    else:
        plain = plain_clip(
            stored_song(clip.document), clip.first_bar, recipe.seconds, recipe.backing
        )
        audio = clip_sound(plain, recipe.seconds, recipe.backing, soundfont)
        document = song_to_json(plain).decode()
    return {"audio": audio, "document": document, "digest": hashlib.sha256(audio).hexdigest()}


def _freeze(connection: Connection, clip_set: Row[Any]) -> None:
    """A song that one system failed on is left out for all."""
    made = clips.clips_of(connection, clip_set.id)
    failures = {clip.song: clip.error for clip in made if clip.error}
    songs = sorted({clip.song for clip in made} - failures.keys())
    if len(songs) < msgspec.json.decode(clip_set.recipe, type=Recipe).least_songs:
        error = f"only {len(songs)} songs could be made: {next(iter(failures.values()))}"
        clips.update_clip_set(connection, clip_set.id, error=error)
        return
    digest = hashlib.sha256("".join(clip.digest or "" for clip in made).encode()).hexdigest()
    clips.update_clip_set(connection, clip_set.id, songs=json.dumps(songs), digest=digest)
