"""Lists in pages. A cursor names the last row seen, so new rows cause no skip or repeat."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Query, Response
from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, Select, Table, literal, select, tuple_

from topline.api.context import Calling, Db
from topline.api.replies import json_reply
from topline.errors import InputError
from topline.store.schema import Moment

Item = TypeVar("Item")
Describe = Callable[[Connection, Sequence[Row[Any]]], Sequence[object]]
_EPOCH, _TICK = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_MOST_BYTES = 8 << 20  # of documents in a page, which is cut short after them


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(description="The `cursor` of the next page, if there is one.")


@dataclass
class _Paging:
    db: Db
    caller: Calling
    limit: Annotated[int, Query(ge=1, le=200)] = 50
    cursor: Annotated[str | None, Query(description="The last page's `next`.")] = None

    def place(self, pattern: str) -> re.Match[str] | None:
        match = re.fullmatch(pattern, self.cursor or "", re.ASCII)
        if self.cursor and not match:
            raise InputError("cursor", "send the `next` of this list's last page, or none")
        return match

    def own(self, table: Table, describe: Describe) -> Response:
        """The caller's rows, newest first."""
        self.caller.needs_a_name()
        query = select(table).filter_by(owner=self.caller.owner)
        if after := self.place(r"(\d{1,16})-([0-9a-f]{32})"):
            moment = literal(_EPOCH + int(after[1]) * _TICK, Moment)
            query = query.where(
                tuple_(*table.c["created_at", "id"]) < tuple_(moment, literal(after[2]))
            )
        query = query.order_by(table.c.created_at.desc(), table.c.id.desc())
        return self.page(
            query, describe, lambda row: f"{(row.created_at - _EPOCH) // _TICK}-{row.id}"
        )

    def page(
        self, query: Select[Any], describe: Describe, cursor_after: Callable[[Row[Any]], str]
    ) -> Response:
        rows: list[Row[Any]] = []
        size, following = 0, None
        with self.db.read(streaming=True) as connection:
            with connection.execute(
                query.limit(self.limit + 1).execution_options(yield_per=50)
            ) as found:
                for row in found:
                    if len(rows) == self.limit or size > _MOST_BYTES:
                        following = cursor_after(rows[-1])
                        break
                    rows.append(row)
                    size += len(getattr(row, "document", None) or "")
            return json_reply({"items": describe(connection, rows), "next": following})


Paging = Annotated[_Paging, Depends()]
