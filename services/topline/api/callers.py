"""Who is asking: the admin, the holder of a key, or a visitor."""

import hashlib
import hmac
import ipaddress
import secrets
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from fastapi import HTTPException, Request, Response
from fastapi.security.utils import get_authorization_scheme_param
from starlette.concurrency import run_in_threadpool

from topline.settings import Settings
from topline.store.database import Database
from topline.store.keys import Scope, valid_key

COOKIE = "topline_visitor"
_COOKIE_SECONDS = 400 * 86_400  # the longest that browsers allow
_CHALLENGE = {"WWW-Authenticate": "Bearer"}


class Limits(NamedTuple):
    requests_per_minute: int
    jobs_per_day: int
    backlog: int  # unfinished jobs


@dataclass(frozen=True)
class Caller:
    kind: Literal["admin", "key", "visitor"]
    owner: str  # whose songs and searches these are
    client: str  # whose limits and turn: for a visitor the address, since cookies cost nothing
    scopes: tuple[str, ...]
    limits: Limits | None

    def needs(self, scope: Scope) -> None:
        if scope in self.scopes or "admin" in self.scopes:
            return
        if self.kind == "key":
            raise HTTPException(403, f"this key lacks the scope {scope}; ask the host for another")
        wanted = "the admin secret" if scope == "admin" else "an API key"
        raise HTTPException(401, f"this needs {wanted}, as Authorization: Bearer …", _CHALLENGE)

    def needs_a_name(self) -> None:
        """Many people may share an address, so one is not enough for listing or deleting."""
        if self.kind == "visitor" and self.owner == self.client:
            raise HTTPException(401, "this needs an API key, or the studio's cookie", _CHALLENGE)

    def needs_to_own(self, owner: str | None, thing: str) -> None:
        if owner != self.owner and "admin" not in self.scopes:
            raise HTTPException(
                403, f"this {thing} is someone else's; use the key or the browser that made it"
            )


ADMIN = Caller("admin", "admin", "admin", get_args(Scope), None)


async def identify(db: Database, request: Request) -> Caller | None:
    """None if the credentials are wrong."""
    secret = db.settings.admin_secret
    if not secret:
        return ADMIN
    scheme, given = get_authorization_scheme_param(request.headers.get("authorization"))
    if scheme.lower() != "bearer":  # Basic, say, is for a proxy in front
        return visitor(db.settings, request)
    # Headers are read as Latin-1, which gives back the very bytes that were sent.
    if hmac.compare_digest(given.encode("latin-1"), secret.get_secret_value().encode()):
        return ADMIN
    return await run_in_threadpool(_holder, db, given)


def wrong_credentials() -> HTTPException:
    return HTTPException(401, "this key or secret is wrong, or has been revoked", _CHALLENGE)


def visitor(settings: Settings, request: Request) -> Caller:
    assert settings.admin_secret
    # Keyed, so that the database does not tell who visited.
    address = _network_of(request.client.host if request.client else "")
    digest = hmac.digest(settings.admin_secret.get_secret_value().encode(), address, "sha256")
    client = owner = f"address:{digest[:16].hex()}"
    if cookie := request.cookies.get(COOKIE):
        owner = f"browser:{hashlib.sha256(cookie.encode()).hexdigest()[:32]}"
    limits = Limits(*(getattr(settings, f"visitor_{name}") for name in Limits._fields))
    scopes = ("songs", "searches") if limits.jobs_per_day else ()
    return Caller("visitor", owner, client, scopes, limits)


def remember_visitor(settings: Settings, request: Request, page: Response) -> Response:
    """Only pages set the cookie. A script that gained one between two tries would be two people."""
    if settings.hosted:
        name = request.cookies.get(COOKIE) or secrets.token_urlsafe(24)
        secure = request.url.scheme == "https"
        page.set_cookie(COOKIE, name, _COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax")
        page.headers["Cache-Control"] = "private, no-cache"
    return page


def _holder(db: Database, key: str) -> Caller | None:
    with db.read() as connection:
        row = valid_key(connection, key)
    if not row:
        return None
    limits = (getattr(row, name) or getattr(db.settings, f"key_{name}") for name in Limits._fields)
    account = f"key:{row.account}"
    return Caller("key", account, account, tuple(row.scopes.split()), Limits(*limits))


def _network_of(host: str) -> bytes:
    """An IPv6 subscriber has at least a /64 to choose addresses from."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.encode()
    return (getattr(address, "ipv4_mapped", None) or address).packed[:8]
