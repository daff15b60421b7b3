"""Giving each request an id, a line in the log, and a place in this process's metrics."""

import logging
import re
import secrets
import time
from http import HTTPMethod

from prometheus_client import CollectorRegistry, Counter, Histogram
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from topline.api.doorman import PARTICIPATION
from topline.api.problems import problem
from topline.jobs.totals import SECONDS
from topline.logs import request_id

_ROUTINE = ("/healthz", "/readyz", "/metrics", "/static/")
log = logging.getLogger(__name__)


class Observer:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self.app = app
        self._requests = Counter(
            "topline_http_requests",
            "Requests answered.",
            ["method", "route", "status"],
            registry=registry,
        )
        self._seconds = Histogram(
            "topline_http_seconds",
            "Time to the end of the reply, with any wait that the client asked for.",
            ["route"],
            buckets=SECONDS[:-1],
            registry=registry,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        given = Headers(scope=scope).get("x-request-id", "")
        name = given if re.fullmatch(r"[\w.-]{1,64}", given, re.ASCII) else secrets.token_hex(8)
        began, status = time.monotonic(), 0
        request_id.set(name)  # each request has a context of its own

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message)["X-Request-ID"] = name
            await send(message)

        try:
            await self.app(scope, receive, send_with_id)
        except Exception:
            if status:
                raise
            log.exception("a request failed")
            fault = problem(500, f"something went wrong here; it is logged as request {name}")
            await fault(scope, receive, send_with_id)
        finally:
            self._record(scope, status, time.monotonic() - began)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        """By the route's pattern: a path may hold an id that is the key to a song."""
        route = getattr(scope.get("route"), "path", "none")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(route).observe(seconds)
        level = logging.DEBUG if route.startswith(_ROUTINE) else logging.INFO
        # The times of a participant's requests would tie an address to the answers.
        caller = None if route.startswith(PARTICIPATION) else scope.get("state", {}).get("caller")
        facts = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
        log.log(level, "request", extra=facts | {"client": caller and caller.client})
