"""What all tables share. Each feature's module defines its own on this metadata."""

import secrets
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    DateTime,
    Dialect,
    Double,
    Index,
    Integer,
    MetaData,
    TypeDecorator,
    text,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
    }
)
Serial = BigInteger().with_variant(Integer, "sqlite")  # SQLite counts only in INTEGER keys
ID_PATTERN = "^[0-9a-f]{32}$"


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets time zones, so this one is put back."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class Clock(FunctionElement[float]):
    """Seconds on the database's clock, which all machines share."""

    type = Double()
    inherit_cache = True


@compiles(Clock)
def _clock_sql(_element: Clock, compiler: Any, **_options: Any) -> str:
    if compiler.dialect.name == "sqlite":
        return "((julianday('now') - 2440587.5) * 86400)"
    return "date_part('epoch', clock_timestamp())"


class Greatest(FunctionElement[Any]):
    inherit_cache = True


@compiles(Greatest)
def _greatest_sql(element: Greatest, compiler: Any, **options: Any) -> str:
    name = "max" if compiler.dialect.name == "sqlite" else "greatest"
    return f"{name}({compiler.process(element.clauses, **options)})"


def index_where_set(column: str, name: str, *columns: str) -> Index:
    """An index of only those rows in which `column` is not null."""
    is_set = text(f"{column} IS NOT NULL")
    return Index(name, *columns, postgresql_where=is_set, sqlite_where=is_set)


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    """An id that cannot be guessed, so that knowing it is the right to read what it names."""
    return secrets.token_hex(16)
