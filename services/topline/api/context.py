"""What routes ask for by annotation."""

import re
import secrets
from typing import Annotated

from fastapi import Depends, Header, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from topline.api.waiting import Waiter
from topline.store.database import Database

LONGEST_WAIT = 60  # seconds


async def _database(request: Request) -> Database:
    db: Database = request.app.state.db
    return db


async def _waiter(request: Request) -> Waiter:
    waiter: Waiter = request.app.state.waiter
    return waiter


async def _patience(
    prefer: Annotated[
        str, Header(description=f"`wait=N` waits up to N seconds, at most {LONGEST_WAIT}.")
    ] = "",
) -> float:
    match = re.search(r'\bwait\s*=\s*"?(\d+(?:\.\d+)?)', prefer, re.IGNORECASE)
    return min(float(match[1]), LONGEST_WAIT) if match else 0


Db = Annotated[Database, Depends(_database)]
Waiting = Annotated[Waiter, Depends(_waiter)]
Patience = Annotated[float, Depends(_patience)]


async def require_admin(
    db: Db,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
) -> None:
    """Without a secret the server answers only on its own machine, whose user is the admin."""
    secret = db.settings.admin_secret
    given = bearer.credentials if bearer else ""
    if secret and not secrets.compare_digest(given.encode(), secret.get_secret_value().encode()):
        raise HTTPException(
            401,
            "this needs the admin secret, as Authorization: Bearer SECRET",
            {"WWW-Authenticate": "Bearer"},
        )
