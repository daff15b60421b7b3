"""What each Idempotency-Key has made, so that a retry makes nothing more."""

from datetime import timedelta
from functools import cache
from typing import Any

from sqlalchemy import Column, Connection, Table, Text, select

from topline.errors import InputError
from topline.store.database import upsert_in
from topline.store.schema import Moment, metadata, now

KEPT = timedelta(days=7)

receipts = Table(
    "receipts",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("fingerprint", Text, nullable=False),  # of the request as sent
    Column("subject", Text, nullable=False),  # the id of what it made
    Column("created_at", Moment, nullable=False, index=True),
)


def take_receipt(
    connection: Connection, owner: str, key: str, fingerprint: str, subject: str
) -> str:
    """Returns `subject` if the key is new, and otherwise what it made at first."""
    row = {"owner": owner, "key": key, "fingerprint": fingerprint, "subject": subject}
    if connection.scalar(_taking(connection.dialect.name), row | {"created_at": now()}):
        return subject
    first = connection.execute(select(receipts).filter_by(owner=owner, key=key)).one()
    if first.fingerprint != fingerprint:
        raise InputError(
            "Idempotency-Key", "it was used for a different request; send a new key with each"
        )
    return str(first.subject)


@cache
def _taking(dialect: str) -> Any:
    return upsert_in(dialect, receipts).on_conflict_do_nothing().returning(receipts.c.subject)
