"""The FastAPI application, put together from the modules in `routes`."""

import pkgutil
from importlib import import_module
from importlib.metadata import version

from fastapi import FastAPI

from topline.api import routes
from topline.api.gate import Gate
from topline.api.problems import MEDIA_TYPE, Problem, answer_errors_as_problems
from topline.api.waiting import Waiter
from topline.store.database import Database


def create_app(db: Database) -> FastAPI:
    refusal = {
        "description": "A problem document that names the field and the mend.",
        "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
    }
    app = FastAPI(
        title="Topline",
        summary="Writes pop songs, finds the melody you have in mind, and tests them on listeners.",
        version=version("topline"),
        redoc_url=None,
        responses={"4XX": refusal},
    )
    app.state.db, app.state.waiter = db, Waiter(db)
    body_limits: dict[str, int] = {}
    for found in pkgutil.iter_modules(routes.__path__):
        module = import_module(f"{routes.__name__}.{found.name}")
        app.include_router(module.router)
        body_limits |= getattr(module, "BODY_LIMITS", {})
    app.add_middleware(Gate, body_limits, local_only=db.settings.admin_secret is None)
    answer_errors_as_problems(app)
    return app
