"""Many songs at once, at the server's bulk priority."""

import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from topline.client.connection import PENDING, Connection, path
from topline.client.errors import ClientError, Problem, StillWaiting
from topline.client.options import ComposeOptions
from topline.client.resources import Batch, StoredSong
from topline.client.retries import Retries

_FAREWELL = 3  # seconds in which to cancel what nobody will read


class Batches:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def submit(self, songs: Iterable[ComposeOptions]) -> Batch:
        """Order up to 1,000 songs, and return at once."""
        return Batch.of(self._connection.post("/v1/batches", {"songs": list(songs)}))

    def get(self, batch_id: str) -> Batch:
        return Batch.of(self._connection.get(path("batches", batch_id)))

    def __iter__(self) -> Iterator[Batch]:
        """The caller's batches, newest first."""
        return map(Batch.of, self._connection.items("/v1/batches"))

    def cancel(self, batch_id: str) -> Batch:
        """Songs that are done stay."""
        return Batch.of(self._connection.post(path("batches", batch_id, "/cancel"), {}))

    def progress(self, batch_id: str) -> Iterator[Batch]:
        """Its counts whenever they change, until it is done."""
        return map(Batch.of, self._connection.events(path("batches", batch_id, "/events")))

    def songs(self, batch_id: str) -> Iterator[StoredSong]:
        """Each song once it has ended, in the order asked. The deadline counts from the last."""
        connection, url = self._connection, path("batches", batch_id, "/songs")
        cursor, given, since = None, 0, time.monotonic()
        while True:
            page = connection.page(url, cursor, connection.patience)
            for item in page["items"][given:]:
                if item["status"] in PENDING:
                    break
                yield StoredSong.of(item)
                given, since = given + 1, time.monotonic()
            else:
                if not page["next"]:
                    return
                cursor, given = page["next"], 0
                continue
            if time.monotonic() - since > connection.deadline:
                raise StillWaiting(batch_id)

    def stream(
        self, songs: Iterable[ComposeOptions], size: int
    ) -> Generator[StoredSong, None, None]:
        """Order `size` at a time, one batch ahead of the reader, so that workers never idle."""
        wanted, ordered = iter(songs), deque[str]()
        refusal = None
        try:
            while some := list(islice(wanted, size)):
                try:
                    ordered.append(self.submit(some).id)
                except Problem as problem:  # the songs ordered so far are still the caller's
                    refusal = problem
                    break
                if len(ordered) > 1:
                    yield from self.songs(ordered[0])
                    ordered.popleft()
            if ordered:
                yield from self.songs(ordered[0])
        except (GeneratorExit, KeyboardInterrupt):
            self._abandon(ordered)
            raise
        if refusal:
            raise refusal

    def _abandon(self, batch_ids: Iterable[str]) -> None:
        for batch_id in () if self._connection.http.is_closed else batch_ids:
            with suppress(ClientError):
                url = path("batches", batch_id, "/cancel")
                self._connection.send("POST", url, retries=Retries(_FAREWELL))
