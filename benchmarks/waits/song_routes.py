"""The endpoints of songs, batches, searches and hosting."""

import msgspec

from benchmarks.waits.inputs import Inputs
from benchmarks.waits.visits import Visitor

_AT_ONCE = {"Prefer": "wait=0"}


def songs(ask: Visitor, inputs: Inputs) -> None:
    asked, document = {"form": inputs.form, "seed": inputs.seed()}, msgspec.to_builtins(inputs.song)
    new = ask("POST /v1/songs", json=asked)["id"]
    ask("POST /v1/songs", json=asked | {"model": "word-lstm"}, note="(word-lstm)")
    ask("POST /v1/songs", json=asked | {"style": "learned"}, note="(learned style)")
    song = ask("POST /v1/songs/edit", json={"song": document})["id"]
    ask("POST /v1/songs/rewrite", json={"song": song})
    ask("POST /v1/songs/rewrite", json={"song": song, "bars": inputs.last_verse}, note="(8 bars)")
    ask("POST /v1/songs/continue", json={"song": msgspec.to_builtins(inputs.opening)})
    ask("POST /v1/songs/arrange", json={"song": song})
    ask("POST /v1/songs/harmonize", json={"song": song})
    for ending in ("mid", "musicxml"):
        ask("POST /v1/songs/upload", content=inputs.file(ending).read_bytes(), note=f"({ending})")
    ask("GET /v1/scores/{score_id}", ask("POST /v1/scores", json={"song": song})["id"])
    ask("POST /v1/arrangements", json={"song": document})
    ask("GET /v1/songs")
    ask("GET /v1/songs/{song_id}", song)
    ask("GET /v1/songs/{song_id}/events", song)
    ask("GET /v1/songs/{song_id}/sheet", song)
    for ending in ("mid", "musicxml", "png", "mp3"):
        ask("GET /v1/songs/{song_id}.{ending}", song, ending, note=f"({ending})")
    ask("DELETE /v1/songs/{song_id}", new)


def batches(ask: Visitor, inputs: Inputs) -> None:
    def order() -> dict[str, object]:
        return {"count": 20 * inputs.scale, "options": {"seed": inputs.seed()}}

    batch = ask("POST /v1/batches", json=order())["id"]
    ask("GET /v1/batches")
    ask("GET /v1/batches/{batch_id}", batch)
    ask("GET /v1/batches/{batch_id}/events", batch)
    ask("GET /v1/batches/{batch_id}/songs", batch, params={"limit": 200})
    batch = ask.untimed("POST", "/v1/batches", json=order(), headers=_AT_ONCE)["id"]
    waiting = ask.untimed("GET", f"/v1/batches/{batch}/songs", headers=_AT_ONCE)["items"]
    ask("POST /v1/songs/{song_id}/cancel", waiting[-1]["id"])
    ask("POST /v1/batches/{batch_id}/cancel", batch)


def searched(ask: Visitor, inputs: Inputs) -> str:
    """A search of 15 rounds for each unit of scale, of which the first and last are timed."""
    shown = ask("POST /v1/searches", json={"seed": inputs.seed(), "chords": "Am F"})

    def choice() -> dict[str, object]:
        return {
            "round": shown["round"],
            "candidate": inputs.random.choice(shown["candidates"])["id"],
        }

    for _ in range(15 * inputs.scale - 2):
        shown = ask.untimed("POST", f"/v1/searches/{shown['id']}/choices", json=choice())
    return str(ask("POST /v1/searches/{search_id}/choices", shown["id"], json=choice())["id"])


def searches(ask: Visitor, inputs: Inputs) -> None:
    search = searched(ask, inputs)
    ask("GET /v1/searches")
    ask("GET /v1/searches/{search_id}", search)
    ask("GET /v1/searches/{search_id}/backing", search)
    ask("GET /v1/searches/{search_id}/history", search)
    ask("GET /v1/searches/{search_id}/history.{ending}", search, "csv")
    ask("POST /v1/searches/{search_id}/song", search, json={"form": inputs.form})
    ask("POST /v1/searches/{search_id}/back", search, json={"round": 2})
    ask("DELETE /v1/searches/{search_id}", search)


def hosting(ask: Visitor, inputs: Inputs) -> None:
    if inputs.scale > 1:  # none of these takes an input
        return
    ask("GET /healthz")
    ask("GET /readyz")
    ask("GET /metrics")
    ask("GET /openapi.json")
    ask("GET /docs/{name}", "swagger-ui-bundle.js")
    ask("GET /static/{path:path}", "topline.css")
    ask("GET /admin/studies/report.css")
    ask("GET /v1/me")
    ask("GET /v1/models")
    ask("GET /v1/models/{reference}", "topline")
    ask("GET /v1/trainings")
    ask("GET /v1/sounds/{style}", "pop")
    ask("GET /v1/sounds/{style}/{name}.mp3", "pop", "keys-3")
    key = ask("POST /v1/keys", json={"name": inputs.name()})["id"]
    ask("GET /v1/keys")
    ask("DELETE /v1/keys/{key_id}", key)
