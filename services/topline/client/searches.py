"""Finding a melody by choosing among four."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Unpack

from topline.client.connection import Connection, path
from topline.client.options import Exploration, GrowOptions, SearchOptions
from topline.client.resources import Candidate, Round, SearchEntry, StoredSong
from topline.music.song import Note


class Searches:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def start(self, **options: Unpack[SearchOptions]) -> Round:
        return self._next("/v1/searches", options)

    def choose(
        self,
        shown: Round,
        candidate: Candidate,
        exploration: Exploration = "auto",
        edit: Sequence[Note] | None = None,
    ) -> Round:
        """The next round. `exploration` runs from 0, more like this, to 5, surprise me."""
        choice = {"candidate": candidate.id, "exploration": exploration, "edit": edit}
        return self._next(path("searches", shown.id, "/choices"), {"round": shown.round, **choice})

    def back(self, earlier: Round) -> Round:
        """Show that round again, under a new number. The choices made since no longer count."""
        return self._next(path("searches", earlier.id, "/back"), {"round": earlier.round})

    def grow(
        self, shown: Round, candidate: Candidate, **options: Unpack[GrowOptions]
    ) -> StoredSong:
        """A whole song whose chorus opens with the candidate."""
        body = {"round": shown.round, "candidate": candidate.id, **options}
        return StoredSong.of(
            self._connection.result("songs", path("searches", shown.id, "/song"), body)
        )

    def current(self, search_id: str) -> Round:
        """The round that awaits a choice."""
        return Round.of(self._connection.ended("searches", search_id))

    def history(self, search_id: str) -> dict[str, Any]:
        """Every round, choice and edit, and the songs grown from the search."""
        return self._connection.get(path("searches", search_id, "/history"))

    def __iter__(self) -> Iterator[SearchEntry]:
        """The caller's searches, newest first."""
        return map(SearchEntry.of, self._connection.items("/v1/searches"))

    def delete(self, search_id: str) -> None:
        """Songs grown from it stay."""
        self._connection.delete(path("searches", search_id))

    def _next(self, url: str, body: Mapping[str, object]) -> Round:
        return Round.of(self._connection.result("searches", url, body))
