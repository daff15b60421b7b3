"""Naming the caller and counting its request, before any of the body is read."""

import asyncio
import time
from dataclasses import dataclass, field

from cachetools import TTLCache
from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from topline.api.callers import Caller, identify, visitor, wrong_credentials
from topline.api.crowd import FRESH, QueueFullError
from topline.api.problems import OUTAGES, outage, refusal, too_many
from topline.store.allowances import Allowance
from topline.store.database import Database

PARTICIPATION = "/v1/participation"
_MINUTE = 60
_HANDFULS = 50  # in a minute's allowance


@dataclass
class _Purse:
    """Requests that this process has drawn from the shared allowance, and not yet let in."""

    tokens: int = 0
    empty_until: float = 0
    drawing: asyncio.Lock = field(default_factory=asyncio.Lock)


class Doorman:
    def __init__(self, app: ASGIApp, db: Database) -> None:
        self.app, self.db = app, db
        self._purses: TTLCache[str, _Purse] = TTLCache(100_000, _MINUTE)
        # Who has just found no room is told so again at no cost, for as long as that count serves.
        self._turned_away: TTLCache[object, Caller] = TTLCache(10_000, FRESH)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith(("/v1/", "/metrics")):
            await self.app(scope, receive, send)
            return
        request, answer = Request(scope), self.app
        headers = map(request.headers.get, ("authorization", "prefer", "idempotency-key"))
        asking = request.client and request.client.host, request.method, scope["path"], *headers
        try:
            if caller := self._turned_away.get(asking):
                request.state.caller = caller
                raise QueueFullError
            request.state.caller = await self._let_in(request)
        except HTTPException as error:
            answer = refusal(error)
        except OUTAGES:
            answer = outage()
        await answer(scope, receive, send)
        if getattr(request.state, "no_room_at_all", False):
            self._turned_away[asking] = request.state.caller

    async def _let_in(self, request: Request) -> Caller:
        caller = await identify(self.db, request)
        paying = caller or visitor(self.db.settings, request)
        if paying.limits:
            # A participant is not held up by what else is done from the same address.
            meter = "answers" if request.scope["path"].startswith(PARTICIPATION) else "requests"
            size = paying.limits.requests_per_minute
            await self._count(Allowance(f"{meter} {paying.client}", size, _MINUTE))
        if not caller:
            raise wrong_credentials()
        return caller

    async def _count(self, allowance: Allowance) -> None:
        """Tokens are drawn by the handful, and a refusal is remembered, to spare the database."""
        purse = self._purses.setdefault(allowance.name, _Purse())
        async with purse.drawing:
            if not purse.tokens and time.monotonic() >= purse.empty_until:
                handful = max(1, allowance.size // _HANDFULS)
                if wait := await run_in_threadpool(self._draw, allowance, handful):
                    purse.empty_until = time.monotonic() + wait
                else:
                    purse.tokens = handful
            if not purse.tokens:
                cause = f"you may send {allowance.size:,} requests a minute"
                raise too_many(cause, purse.empty_until - time.monotonic())
            purse.tokens -= 1

    def _draw(self, allowance: Allowance, tokens: int) -> float:
        with self.db.write() as connection:
            return allowance.spend(connection, tokens)
