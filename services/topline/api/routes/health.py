"""Probes for a supervisor or a load balancer."""

from fastapi import APIRouter, HTTPException, Request
from sqlalchemy import select

from topline.api.context import Db

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def alive() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/readyz")
def ready(request: Request, db: Db) -> dict[str, str]:
    """Ready means that the database answers. Requests are accepted while the broker is away."""
    if request.app.state.stopping:
        raise HTTPException(503, "this server is stopping; ask another", {"Retry-After": "1"})
    with db.read() as connection:
        connection.execute(select(1))
    return {"status": "ok"}
