"""Probes for a supervisor or a load balancer."""

from fastapi import APIRouter
from sqlalchemy import select

from topline.api.context import Db

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def alive() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/readyz")
def ready(db: Db) -> dict[str, str]:
    """Ready means that the database answers. Requests are accepted while the broker is away."""
    with db.read() as connection:
        connection.execute(select(1))
    return {"status": "ok"}
