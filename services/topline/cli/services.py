"""Starting services: each in a process of its own, or all as threads of the embedded server."""

import logging
import threading
import time
from importlib import import_module
from typing import TYPE_CHECKING, Any

from topline.errors import InputError

if TYPE_CHECKING:
    from topline.jobs.stage import Stage
    from topline.store.database import Database

# In the order in which a first visitor needs them.
_TASKS = {
    "structure": "topline.structure.tasks",
    "melody": "topline.melody.tasks",
    "render": "topline.render.tasks",
    "preference": "topline.preference.tasks",
    "study": "topline.study.tasks",
    "ingest": "topline.ingest.tasks",
    "train": "topline.melody.training_tasks",
}
WORKERS = list(_TASKS)


def database(announcing: bool = False) -> "Database":
    """The configured database, up to date. Without announcing, the sweeper finds new jobs."""
    from sqlalchemy.exc import DatabaseError

    from topline.settings import load_settings
    from topline.store.database import open_database

    settings = load_settings()
    try:
        db = open_database(settings)
    except DatabaseError as error:
        raise InputError("database", f"it cannot be opened: {error.orig}") from None
    if announcing:
        from topline.jobs.broker import Announcer

        db.announce = Announcer(settings)
    return db


def stages_of(worker: str, db: "Database") -> "list[Stage[Any]]":
    stages: list[Stage[Any]] = import_module(_TASKS[worker]).stages(db)
    return stages


def start_embedded(db: "Database") -> None:
    """Run every worker and the sweeper in this process. They load while the API already answers."""
    from topline.jobs.sweeper import run_sweeper
    from topline.jobs.worker import run_worker

    def load() -> None:  # one at a time: threads that import the same packages can deadlock
        for worker in WORKERS:
            try:
                if WORKERS.index(worker) > WORKERS.index("melody"):
                    _let_songs_finish(db)
                arguments = db, stages_of(worker, db)
            except Exception:
                logging.exception("the %s worker could not start", worker)
                continue
            threading.Thread(target=run_worker, args=arguments, name=worker, daemon=True).start()

    threading.Thread(target=load, name="loader", daemon=True).start()
    threading.Thread(target=run_sweeper, args=(db, threading.Event()), daemon=True).start()


def _let_songs_finish(db: "Database", most_seconds: float = 0.5) -> None:
    """A song that shares the GIL with an import takes five times as long."""
    from topline.jobs.rows import INTERACTIVE, census

    until = time.monotonic() + most_seconds
    while time.monotonic() < until:
        with db.read() as connection:
            if all(
                (row.queue, row.priority) != ("melody", INTERACTIVE) for row in census(connection)
            ):
                return
        time.sleep(0.02)
