"""The train stage. It has a queue and a worker of its own, so it never holds up a song."""

import hashlib
from collections.abc import Sequence

from sqlalchemy import Connection

from topline.jobs.rows import Job
from topline.jobs.stage import Stage
from topline.melody.models import choose_device
from topline.melody.recipes import build_model, material_of
from topline.music.training import Training
from topline.store.corpora import songs_of
from topline.store.database import Database
from topline.store.models import add_model, find_model
from topline.store.shipped import Model
from topline.store.trainings import end_training


def trained(db: Database, options: Training, credits: dict[str, str]) -> Model:
    """Train as asked. An interrupted run on the same songs goes on from its last epoch."""
    with db.read() as connection:
        corpora = {name: list(songs_of(connection, name)) for name in options.corpora}
        base = None if options.architecture else find_model(connection, options.base)
        teachers = [find_model(connection, teacher) for teacher in options.teachers]
    material = material_of(corpora, public=credits)
    data = {name: credits.get(name, "added by the host") for name in corpora}
    versions = [model.card.reference for model in (base, *teachers) if model]
    run = hashlib.sha256(repr((options, versions, material)).encode()).hexdigest()[:16]
    checkpoint = db.settings.folder("checkpoints") / f"{run}.safetensors"
    device = choose_device(db.settings.device)
    model = build_model(options, material, data, base, teachers, device, checkpoint)
    checkpoint.unlink(missing_ok=True)
    return model


def stages(db: Database) -> list[Stage[Model]]:
    def work(jobs: Sequence[Job]) -> list[Model]:
        return [trained(db, Training.model_validate_json(job.payload), {}) for job in jobs]

    def finish(connection: Connection, done: Sequence[tuple[Job, Model]]) -> None:
        for job, model in done:
            add_model(connection, model)
            end_training(connection, job.subject, model=model.card.reference)

    def fail(connection: Connection, job: Job, reason: str) -> None:
        end_training(connection, job.subject, error=reason)

    return [Stage("train", work, finish, fail)]
