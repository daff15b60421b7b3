"""The endpoints of corpora, studies and the game."""

from dataclasses import replace
from typing import Any

from benchmarks.study_crowd import as_instructed, at_random, right_answers
from benchmarks.waits.inputs import Inputs
from benchmarks.waits.visits import Visitor
from topline.store.schema import new_id
from topline.study.examples import example

_TOOL_STUDY = example("tool") + "[rehearsal]\nlistening = 0"


def corpora(ask: Visitor, inputs: Inputs) -> None:
    corpus, files = inputs.name(), {"files": ("songs.zip", inputs.archive().read_bytes())}
    ingestion = ask("POST /v1/corpora/{corpus}/ingestions", corpus, files=files)["id"]
    ask("GET /v1/corpora")
    ask("GET /v1/corpora/{corpus}/ingestions", corpus)
    ask("GET /v1/corpora/{corpus}/ingestions/{ingestion}", corpus, ingestion)
    song = ask("GET /v1/corpora/{corpus}/songs", corpus)[0]["name"]
    ask("GET /v1/corpora/{corpus}/songs/{name}", corpus, song)
    ask("PUT /v1/corpora/{corpus}/songs/{name}/labels", corpus, song, json={"key": "A minor"})
    ask("DELETE /v1/corpora/{corpus}/songs/{name}", corpus, song)
    ask("DELETE /v1/corpora/{corpus}", corpus)


def stocked(ask: Visitor, inputs: Inputs) -> str:
    """The name of a new corpus."""
    corpus, files = inputs.name(), {"files": ("songs.zip", inputs.archive("json").read_bytes())}
    ask.untimed("POST", f"/v1/corpora/{corpus}/ingestions", files=files)
    return corpus


def opened_study(ask: Visitor, file: str) -> str:
    def ready() -> bool:
        states = {study["state"] for study in ask.untimed("GET", "/v1/studies")}
        assert "failed" not in states
        return "preparing" not in states

    study = ask("POST /v1/studies", content=file, until=ready)["id"]
    ask("POST /v1/studies/{study_id}/open", study)
    return str(study)


def cleared(ask: Visitor, corpus: str, songs: int) -> None:
    def ready() -> bool:
        return all(deck["songs"] for deck in ask.untimed("GET", "/v1/game/songs"))

    names = [f"song{number}" for number in range(songs)]
    ask("POST /v1/game/songs", json={"corpus": corpus, "songs": names}, until=ready)


def studies(ask: Visitor, inputs: Inputs) -> None:
    file = inputs.study_file(stocked(ask, inputs))
    ask("POST /v1/studies/check", content=file)
    study = opened_study(ask, file)
    someone = inputs.crowd(study)
    token = _take_part(ask, inputs, study)
    ask("GET /v1/studies")
    ask("GET /v1/studies/{study_id}", study)
    ask("GET /v1/studies/{study_id}/report.json", study)
    ask("GET /v1/studies/{study_id}/report.html", study)
    ask("GET /v1/studies/{study_id}/{table}.csv", study, "answers")
    ask("POST /v1/studies/{study_id}/close", study)
    ask("POST /v1/participation/withdrawal", headers=token)
    ask("POST /v1/studies/{study_id}/forget", study, json={"participant": someone})
    ask.untimed("GET", f"/v1/studies/{study}/report.json")  # or its remaking slows what follows
    if inputs.scale == 1:
        ask("GET /v1/studies/examples/{name}", "tool")
        tool = ask.untimed("POST", "/v1/studies", content=_TOOL_STUDY)["id"]
        ask("DELETE /v1/studies/{study_id}", tool)
        _take_part(ask, inputs, opened_study(replace(ask, timings=[]), _TOOL_STUDY))


def _take_part(ask: Visitor, inputs: Inputs, study: str) -> dict[str, str]:
    """Go on until the end, or until a search. Returns the participant's headers."""
    joined = ask("POST /v1/participation", json={"study": study, "token": new_id()})
    token = {"X-Participant-Token": joined["token"]}
    screen = ask("GET /v1/participation", headers=token)
    while screen["kind"] != "end":
        step = str(screen["step"])
        if "task" in screen:
            ask("POST /v1/participation/steps/{step}/search", step, headers=token)
            break
        given: dict[str, Any] = at_random(screen, inputs.random)
        if "sounds" in screen:
            sound = ask(
                "GET /v1/participation/steps/{step}/sounds/{side}", step, "0", headers=token
            )
            given = right_answers().get(sound, given)
        if screen["kind"] in ("consent", "attention"):
            given = {"consent": "yes"} if screen["kind"] == "consent" else as_instructed(screen)
        screen = ask("POST /v1/participation/steps/{step}/answer", step, json=given, headers=token)
    return token


def game(ask: Visitor, inputs: Inputs) -> None:
    corpus = stocked(ask, inputs)
    cleared(ask, corpus, inputs.scale)
    ask("GET /v1/game")
    ask("GET /v1/game/songs")
    dealt = ask("POST /v1/game/rounds")["id"]
    ask("GET /v1/game/rounds/{round_id}/sound", dealt)
    ask("POST /v1/game/rounds/{round_id}/guess", dealt, json={"human": True})
    ask("DELETE /v1/game/songs", params={"corpus": corpus})
