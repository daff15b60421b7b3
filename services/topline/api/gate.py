"""What every request passes before it reaches a route."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from topline.api.problems import problem
from topline.music.song import MAX_DOCUMENT_BYTES

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_SAFE_HEADERS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}


class Gate:
    """Bounds the size of bodies and, on a server without sign-in, keeps other sites out."""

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
                403, "this server answers only at localhost; set TOPLINE_ADMIN_SECRET to host it"
            )
        elif int(headers.get("content-length", 0)) > limit:
            answer = problem(413, too_large)
        return await answer(scope, receive_within_limit, send_safely)


def _is_local(headers: Headers) -> bool:
    """A page from elsewhere can reach 127.0.0.1, by a form or by rebinding its own name."""
    host = headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname
    except ValueError:
        return False
    return name in LOOPBACK and headers.get("origin") in (None, f"http://{host}")
