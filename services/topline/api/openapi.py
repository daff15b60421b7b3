"""The OpenAPI document: what the routes declare, and the answers that they have in common."""

from typing import Any

from fastapi import FastAPI
from fastapi.routing import APIRoute

from topline.api.problems import MEDIA_TYPE, Problem

_PROBLEM = {"content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}}
_LATER = _PROBLEM | {
    "headers": {"Retry-After": {"description": "Seconds.", "schema": {"type": "integer"}}}
}
_REFUSED = _PROBLEM | {"description": "Refused. `detail` gives the cause and the mend."}
_YOUR_LIMIT = _LATER | {"description": "One of your limits is spent."}
_OUR_LIMIT = _LATER | {"description": "The queue is full, or a part of the service is away."}
_LOCATION = {"Location": {"description": "Where to follow it.", "schema": {"type": "string"}}}


class DocumentedApi(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if not self.openapi_schema:
            document = super().openapi()
            schemas = document["components"]["schemas"]
            schemas["Problem"] = Problem.model_json_schema()
            del schemas["HTTPValidationError"], schemas["ValidationError"]
            for path, operations in document["paths"].items():
                for operation in operations.values():
                    _complete(path, operation)
        return super().openapi()


def operation_id(route: APIRoute) -> str:
    """Generated clients name their methods by these."""
    return "_".join([*map(str, route.tags[:1]), route.name.strip("_")])


def _complete(path: str, operation: dict[str, Any]) -> None:
    responses = operation["responses"]
    responses.pop("422", None)  # FastAPI's own form, which is never sent
    responses |= {"4XX": _REFUSED, "503": _OUR_LIMIT}
    if path.startswith(("/v1/", "/metrics")):
        responses["429"] = _YOUR_LIMIT
        operation["security"] = [{"HTTPBearer": []}, {}]
    waits = any(parameter["name"] == "prefer" for parameter in operation.get("parameters", ()))
    if waits and (accepted := responses.get("202")) and "200" not in responses:
        accepted |= {"description": "Stored, and under way.", "headers": _LOCATION}
        responses["200"] = accepted | {"description": "It has ended; see its `status`."}
    operation["responses"] = dict(sorted(responses.items()))
