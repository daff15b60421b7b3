"""JSON replies, and what caches may do with a reply."""

import msgspec
from fastapi import Request, Response

PRIVATE = {"Cache-Control": "no-store"}


def json_reply(content: object, status: int = 200, **headers: str) -> Response:
    return Response(msgspec.json.encode(content), status, PRIVATE | headers, "application/json")


def lasting(name: str) -> dict[str, str]:
    """Headers for what never changes. No shared cache may keep it, since its owner can delete it.

    The tag is weak because a later release may write the same song in other bytes.
    """
    return {"ETag": f'W/"{name}"', "Cache-Control": "private, max-age=31536000, immutable"}


def already_has(request: Request, name: str) -> Response | None:
    if f'"{name}"' in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=lasting(name))
    return None
