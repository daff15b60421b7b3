"""What routes ask for by annotation."""

import re
from typing import Annotated, Any

from fastapi import Depends, Header, Request
from fastapi.security import HTTPBearer

from topline.api.callers import Caller
from topline.api.waiting import Waiter
from topline.store.database import Database
from topline.store.keys import Scope

LONGEST_WAIT = 60  # seconds


async def _database(request: Request) -> Database:
    db: Database = request.app.state.db
    return db


async def _waiter(request: Request) -> Waiter:
    waiter: Waiter = request.app.state.waiter
    return waiter


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller  # see `doorman`
    return caller


async def _patience(
    prefer: Annotated[
        str, Header(description=f"`wait=N` waits up to N seconds, at most {LONGEST_WAIT}.")
    ] = "",
) -> float:
    match = re.search(r'\bwait\s*=\s*"?(\d+(?:\.\d+)?)', prefer, re.IGNORECASE)
    return min(float(match[1]), LONGEST_WAIT) if match else 0


Db = Annotated[Database, Depends(_database)]
Waiting = Annotated[Waiter, Depends(_waiter)]
Calling = Annotated[Caller, Depends(_caller)]
Patience = Annotated[float, Depends(_patience)]


_BEARER = HTTPBearer(auto_error=False, description="An API key, or the admin secret.")


def needs(scope: Scope) -> Any:
    """A dependency that refuses callers without this right."""

    async def check(caller: Calling, _documented: Annotated[object, Depends(_BEARER)]) -> None:
        caller.needs(scope)

    return Depends(check)
