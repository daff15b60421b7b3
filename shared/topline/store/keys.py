"""API keys. Only a hash of each is kept; with 256 random bits it need not be a slow one."""

import hashlib
import secrets
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints
from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Row,
    Table,
    Text,
    bindparam,
    func,
    insert,
    select,
    update,
)

from topline.errors import InputError, quoted
from topline.music.request import Options
from topline.store.schema import Moment, metadata, now

Scope = Literal["songs", "searches", "metrics", "admin"]
_Limit = Annotated[int | None, Field(ge=1, le=10**12)]

keys = Table(
    "api_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("account", Text, nullable=False),  # the id of the first key in a line of successors
    Column("name", Text, nullable=False),
    Column("scopes", Text, nullable=False),  # with spaces between
    Column("requests_per_minute", BigInteger),  # this and the next two replace the host's settings
    Column("jobs_per_day", BigInteger),
    Column("backlog", BigInteger),
    Column("created_at", Moment, nullable=False),
    Column("revoked_at", Moment),
)
_VALID = select(keys).where(keys.c.digest == bindparam("of_key"), keys.c.revoked_at.is_(None))


class NewKey(Options):
    name: Annotated[str, StringConstraints(max_length=100, pattern=r"^[^\x00-\x1f\x7f]+$")]
    scopes: list[Scope] = Field(["songs", "searches"], min_length=1, max_length=4)
    requests_per_minute: _Limit = None
    jobs_per_day: _Limit = None
    backlog: _Limit = None
    succeeds: str | None = Field(
        None, description="The id of a key whose songs, searches and usage this one shares."
    )


def add_key(connection: Connection, new: NewKey) -> tuple[Row[Any], str]:
    """The stored row, and the key itself, which cannot be had again."""
    key_id = secrets.token_hex(6)
    key = f"tl_{key_id}_{secrets.token_urlsafe(32)}"
    row = new.model_dump(exclude={"succeeds"}) | {
        "id": key_id,
        "digest": _digest(key),
        "account": _key_named(connection, new.succeeds).account if new.succeeds else key_id,
        "scopes": " ".join(sorted(set(new.scopes))),
        "created_at": now(),
    }
    return connection.execute(insert(keys).returning(keys), row).one(), key


def valid_key(connection: Connection, key: str) -> Row[Any] | None:
    return connection.execute(_VALID, {"of_key": _digest(key)}).first()


def all_keys(connection: Connection) -> Sequence[Row[Any]]:
    return connection.execute(select(keys).order_by(keys.c.created_at)).all()


def revoke_key(connection: Connection, key_id: str) -> None:
    revoking = update(keys).filter_by(id=_key_named(connection, key_id).id)
    connection.execute(revoking.values(revoked_at=func.coalesce(keys.c.revoked_at, now())))


def _key_named(connection: Connection, key_id: str) -> Row[Any]:
    if key_id.isalnum() and (row := connection.execute(select(keys).filter_by(id=key_id)).first()):
        return row
    raise InputError("key", f"none has the id {quoted(key_id[:12])}; `topline keys` lists them")


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
