"""API keys, and what a caller may do."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, HTTPException, Response
from pydantic import BaseModel, Field
from sqlalchemy import Row

from topline.api.admission import quota_of
from topline.api.context import Calling, Db, needs
from topline.api.replies import json_reply
from topline.errors import InputError
from topline.store.keys import NewKey, Scope, add_key, all_keys, revoke_key

router = APIRouter(prefix="/v1", tags=["access"])
_ADMIN = [needs("admin")]
_EXAMPLES = [{"name": "Jingle shop", "scopes": ["songs"], "jobs_per_day": 5000}]


class KeyResource(BaseModel):
    id: str
    name: str
    scopes: list[Scope]
    requests_per_minute: int | None
    jobs_per_day: int | None
    backlog: int | None
    created_at: datetime
    revoked_at: datetime | None


class NewKeyResource(KeyResource):
    key: str = Field(description="Shown only now. Send it as `Authorization: Bearer KEY`.")


class Me(BaseModel):
    kind: Literal["admin", "key", "visitor"]
    scopes: list[Scope]
    limits: dict[str, int] | None = Field(description="requests_per_minute, jobs_per_day, backlog")
    jobs_left: int | None


@router.get("/me", response_model=Me)
def me(db: Db, caller: Calling) -> Response:
    """Your rights and limits, and what is left of your quota."""
    with db.read() as connection:
        quota = quota_of(caller)
        left = quota and quota.left(connection)
    limits = caller.limits and caller.limits._asdict()
    return json_reply(
        {"kind": caller.kind, "scopes": caller.scopes, "limits": limits, "jobs_left": left}
    )


@router.post("/keys", status_code=201, response_model=NewKeyResource, dependencies=_ADMIN)
def create_key(db: Db, new: Annotated[NewKey, Body(examples=_EXAMPLES)]) -> Response:
    with db.write() as connection:
        row, key = add_key(connection, new)
    return json_reply(_resource(row) | {"key": key}, 201)


@router.get("/keys", response_model=list[KeyResource], dependencies=_ADMIN)
def list_keys(db: Db) -> Response:
    with db.read() as connection:
        return json_reply([_resource(row) for row in all_keys(connection)])


@router.delete("/keys/{key_id}", status_code=204, dependencies=_ADMIN)
def revoke(db: Db, key_id: str) -> None:
    """The key stops working at once, on every replica. Its songs stay."""
    try:
        with db.write() as connection:
            revoke_key(connection, key_id)
    except InputError:
        raise HTTPException(404, "there is no key with this id") from None


def _resource(row: Row[Any]) -> dict[str, Any]:
    shown = {name: getattr(row, name) for name in KeyResource.model_fields}
    return shown | {"scopes": row.scopes.split()}
