"""Every page, with something on it. benchmarks/studio.py times what happens after a click."""

from dataclasses import replace

import msgspec

from benchmarks.waits.inputs import Inputs
from benchmarks.waits.research_routes import cleared, opened_study, stocked
from benchmarks.waits.song_routes import searched
from benchmarks.waits.visits import Visitor


def studio(ask: Visitor, inputs: Inputs) -> None:
    if inputs.scale == 1:
        for route in ("GET /", "GET /edit", "GET /search", "GET /docs"):
            ask.open(route)
    song = ask.untimed("POST", "/v1/songs/edit", json={"song": msgspec.to_builtins(inputs.song)})
    ask.open("GET /songs/{song_id}", song["id"])
    ask.open("GET /search/{search_id}", searched(replace(ask, timings=[]), inputs))


def research(ask: Visitor, inputs: Inputs) -> None:
    corpus, unseen = stocked(ask, inputs), replace(ask, timings=[])
    ask.open("GET /admin/corpora", query=f"?corpus={corpus}")
    study = opened_study(unseen, replace(inputs, scale=1).study_file(corpus))
    inputs.crowd(study)
    ask.open("GET /admin/studies", query=f"?study={study}")
    if inputs.scale == 1:
        ask.open("GET /study/{study_id}", study)
        cleared(unseen, corpus, 1)
        ask.open("GET /game")
