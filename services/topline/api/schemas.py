"""Schemas and examples for what routes send and take without passing it through pydantic."""

from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
from typing_extensions import TypeAliasType

from topline.music.song import Song

Responses = dict[int | str, dict[str, Any]]
SONG = {
    "key": "C major",
    "tempo": 96,
    "sections": [{"part": "verse", "label": "A", "bars": 2}],
    "chords": [
        {"symbol": "C", "start": 0, "duration": 96},
        {"symbol": "G", "start": 96, "duration": 96},
    ],
    "melody": [
        {"pitch": 64, "start": 0, "duration": 48},
        {"pitch": 67, "start": 48, "duration": 48},
        {"pitch": 62, "start": 96, "duration": 72},
    ],
}
UNCHANGED: Responses = {304: {"description": "It still has the ETag that If-None-Match gives."}}


@dataclass(frozen=True)
class Shape:
    """An annotation that gives a value the schema of a msgspec type, and checks nothing."""

    kind: Any

    def __get_pydantic_json_schema__(self, *_: object) -> dict[str, Any]:
        (schema,), named = msgspec.json.schema_components([self.kind], ref_template="{name}")

        def inlined(part: Any) -> Any:  # pydantic cannot follow another library's references
            if isinstance(part, list):
                return [inlined(item) for item in part]
            if not isinstance(part, dict):
                return part
            if "$ref" in part:
                return inlined(named[part["$ref"]])
            whole = {key: inlined(value) for key, value in part.items()}
            if "prefixItems" in whole:  # a tuple, in the form that more tools can read
                whole["items"] = {"anyOf": whole.pop("prefixItems")}
            return whole

        return dict(inlined(schema))


def shaped(kind: Any) -> Any:
    """A `response_model` for a route that encodes a msgspec type itself."""
    return Annotated[Any, Shape(kind)]


def as_file(*media_types: str) -> Responses:
    return {200: {"description": "The file.", "content": {name: {} for name in media_types}}}


SongDocument = TypeAliasType("SongDocument", Annotated[dict[str, Any], Shape(Song)])
