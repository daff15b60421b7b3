"""What every request passes before it reaches a route."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from topline.api.problems import problem
from topline.music.song import MAX_DOCUMENT_BYTES

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_SIGNS_OF_A_PROXY = ("forwarded", "x-forwarded-for", "x-real-ip")
_SAFE_HEADERS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}


class Gate:
    """Bounds the size of bodies, and keeps other sites' pages out."""

    def __init__(self, app: ASGIApp, body_limits: Mapping[str, int], local_only: bool) -> None:
        self.app, self.body_limits, self.local_only = app, body_limits, local_only

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        limit = next(
            (size for path, size in self.body_limits.items() if scope["path"].startswith(path)),
            MAX_DOCUMENT_BYTES,
        )
        too_large = f"the body is over the limit of {limit:,} bytes"
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _SAFE_HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        answer = self.app
        if self.local_only and not _is_local(headers):
            answer = problem(
                403,
                "this server answers only at localhost; to host it, set TOPLINE_ADMIN_SECRET, and "
                "TOPLINE_TRUSTED_PROXIES if it is behind a proxy",
            )
        elif (self.local_only or scope["method"] != "GET") and _is_from_elsewhere(headers):
            answer = problem(403, "a page of another site may not send this")
        elif int(headers.get("content-length", 0)) > limit:
            answer = problem(413, too_large)
        return await answer(scope, receive_within_limit, send_safely)


def _is_local(headers: Headers) -> bool:
    """A page from elsewhere can reach 127.0.0.1 by rebinding its name, and so can a proxy."""
    try:
        name = urlsplit(f"//{headers.get('host', '')}").hostname
    except ValueError:
        return False
    return name in LOOPBACK and not any(sign in headers for sign in _SIGNS_OF_A_PROXY)


def _is_from_elsewhere(headers: Headers) -> bool:
    """Browsers' own word counts first, since a proxy may have changed Host."""
    if "origin" not in headers or headers.get("sec-fetch-site") == "same-origin":
        return False
    return headers["origin"].partition("://")[2] != headers.get("host")
