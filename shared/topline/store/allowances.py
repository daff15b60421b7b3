"""Token buckets that every API process shares.

A bucket is one number: the moment at which it will be full again. Spending moves that moment on,
and is refused if it would lie more than one period ahead. A full bucket needs no row.
"""

from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Column, Connection, Double, Table, Text, bindparam, delete, select

from topline.store.database import upsert_in
from topline.store.schema import Clock, Greatest, metadata

_ROUNDING = 1e-3  # seconds

allowances = Table(
    "allowances",
    metadata,
    Column("name", Text, primary_key=True),
    Column("full_at", Double, nullable=False),  # on the database's clock
)


class Allowance(NamedTuple):
    name: str
    size: int
    period: float  # seconds in which it fills from empty

    def spend(self, connection: Connection, tokens: int) -> float:
        """Returns 0 if the tokens were there, and otherwise the seconds until they will be."""
        cost = tokens * self.period / self.size
        values = {"name": self.name, "cost": cost, "period": self.period + _ROUNDING}
        if connection.scalar(_spending(connection.dialect.name), values):
            return 0
        return max(self._owed(connection) + cost - self.period, _ROUNDING)

    def left(self, connection: Connection) -> int:
        return max(0, int((1 - (self._owed(connection) - _ROUNDING) / self.period) * self.size))

    def _owed(self, connection: Connection) -> float:
        ahead = select(allowances.c.full_at - Clock()).where(allowances.c.name == self.name)
        return max(connection.scalar(ahead) or 0.0, 0.0)


@cache
def _spending(dialect: str) -> Any:
    cost, period = bindparam("cost", type_=Double), bindparam("period", type_=Double)
    later = Greatest(allowances.c.full_at, Clock()) + cost
    first = upsert_in(dialect, allowances).values(full_at=Clock() + cost)
    spending = first.on_conflict_do_update(
        index_elements=["name"], set_={"full_at": later}, where=later <= Clock() + period
    )
    return spending.returning(allowances.c.name)


def forget_full(connection: Connection) -> None:
    full = select(allowances.c.name).where(allowances.c.full_at < Clock())
    idle = full.with_for_update(skip_locked=True)
    connection.execute(delete(allowances).where(allowances.c.name.in_(idle)))
