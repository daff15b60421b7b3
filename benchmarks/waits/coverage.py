"""Noticing a command or a route that the benchmark leaves out."""

import pkgutil
import re
from collections.abc import Collection, Iterator
from importlib import import_module

import click
from fastapi import FastAPI

from topline.api import routes
from topline.cli.main import topline

_TRAINS, _DOWNLOADS = "it trains for minutes", "it waits for the network"
LEFT_OUT = {
    "topline train": f"{_TRAINS}; see the benchmarks `melody` and `tuning`",
    "POST /v1/models": "as `topline train`",
    "GET /v1/trainings/{training}": "as `topline train`",
    "topline search train": _TRAINS,
    "topline band train": _TRAINS,
    "topline experiment": _TRAINS,
    "topline evaluate": "it trains its judges on a public corpus",
    "topline models ship": "it is a step of `make train`",
    "topline models ship-structure": "it is a step of `make train`",
    "topline corpus fetch": _DOWNLOADS,
    "topline corpus download": _DOWNLOADS,
    "topline worker": "nobody waits for it to end; see the benchmark `serving`",
    "topline sweeper": "nobody waits for it to end",
}


def everything() -> set[str]:
    """Each command, each operation of the OpenAPI document, and each page, which that omits."""
    app, hidden = FastAPI(), set()
    for found in pkgutil.iter_modules(routes.__path__):
        router = import_module(f"{routes.__name__}.{found.name}").router
        app.include_router(router)
        hidden |= {
            f"{method} {route.path}"
            for route in router.routes
            for method in route.methods
            if not route.include_in_schema
        }
    paths = app.openapi()["paths"]
    described = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    return {*_commands("topline", topline), *described, *hidden}


def untimed(names: Collection[str]) -> list[str]:
    """What no row's name stands for. A name may end in options, or in a note."""
    timed = {re.split(r" [-(]", name)[0] for name in names}
    return sorted(everything() - timed - LEFT_OUT.keys())


def _commands(name: str, command: click.Command | None) -> Iterator[str]:
    if not isinstance(command, click.Group):
        yield name
        return
    context = click.Context(command)
    for word in command.list_commands(context):
        yield from _commands(f"{name} {word}", command.get_command(context, word))
