"""The FastAPI application, put together from the modules in `routes`."""

import pkgutil
from importlib import import_module
from importlib.metadata import version

from fastapi import Depends, FastAPI
from prometheus_client import CollectorRegistry, ProcessCollector

from topline.api import routes
from topline.api.crowd import Crowd
from topline.api.doorman import Doorman
from topline.api.gate import Gate
from topline.api.observer import Observer
from topline.api.openapi import DocumentedApi, operation_id
from topline.api.problems import answer_errors_as_problems, refuse_nul
from topline.api.waiting import Waiter
from topline.store.database import Database


def create_app(db: Database, exposed: bool = True) -> FastAPI:
    """`exposed` is False where only this machine can reach it, so that no other name is its own."""
    app = DocumentedApi(
        title="Topline",
        summary="Writes pop songs, finds the melody you have in mind, and tests them on listeners.",
        version=version("topline"),
        docs_url=None,  # see `routes.docs`
        redoc_url=None,
        generate_unique_id_function=operation_id,
        dependencies=[Depends(refuse_nul)],
    )
    app.state.db, app.state.waiter, app.state.crowd = db, Waiter(db), Crowd(db.settings)
    app.state.stopping = False
    app.state.registry = CollectorRegistry()
    ProcessCollector(registry=app.state.registry)
    body_limits: dict[str, int] = {}
    for found in pkgutil.iter_modules(routes.__path__):
        module = import_module(f"{routes.__name__}.{found.name}")
        app.include_router(module.router)
        body_limits |= getattr(module, "BODY_LIMITS", {})
    app.add_middleware(Doorman, db)  # the innermost
    app.add_middleware(Gate, body_limits, local_only=not (exposed and db.settings.hosted))
    app.add_middleware(Observer, app.state.registry)
    answer_errors_as_problems(app)
    return app
