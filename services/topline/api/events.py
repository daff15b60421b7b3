"""Progress as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

import msgspec
from fastapi.sse import ServerSentEvent
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from topline.api.problems import OUTAGES
from topline.api.song_resource import has_ended

Resource = dict[str, Any]
LONGEST_STREAM = 600  # seconds, after which the client connects again
_CLOSEST = 0.1  # seconds between events


async def progress(
    resource: Resource, read: Callable[[], Resource], change: Callable[[Resource], Awaitable[bool]]
) -> AsyncIterator[ServerSentEvent]:
    """An event for `resource` and for each change to it.

    `change` returns when the resource may have changed, or False to close the stream.
    """
    began, sent = time.monotonic(), None
    while True:
        if (data := msgspec.json.encode(resource).decode()) != sent:
            name = "end" if has_ended(resource) else "progress"
            yield ServerSentEvent(raw_data=data, event=name, retry=1000)
            sent = data
        if has_ended(resource) or time.monotonic() - began > LONGEST_STREAM:
            return
        await asyncio.sleep(_CLOSEST)
        try:
            if not await change(resource):
                return
            resource = await run_in_threadpool(read)
        except (HTTPException, *OUTAGES):  # the client is told why when it connects again
            return
