"""Songs from a hosted Topline. A method that makes something returns it finished."""

import os
from collections.abc import Generator, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Self, Unpack

from topline.client.batches import Batches
from topline.client.connection import Connection, path
from topline.client.options import ComposeOptions, ContinueOptions, RewriteOptions
from topline.client.resources import Caller, Score, StoredSong
from topline.client.searches import Searches
from topline.errors import InputError, quoted
from topline.music.song import Song

Stored = StoredSong | str  # or its id
Source = Stored | Song
_BATCH = 500  # songs


class Client:
    """Threads may share one. `deadline` is the seconds for which a call retries, or waits."""

    def __init__(
        self, url: str = "http://127.0.0.1:8000", api_key: str | None = None, deadline: float = 300
    ) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise InputError("url", f"{quoted(url)} must start with https:// or http://")
        self._connection = Connection(url, api_key, deadline)
        self.batches = Batches(self._connection)
        self.searches = Searches(self._connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.http.close()

    def me(self) -> Caller:
        """Who the server takes the caller for, and the caller's limits."""
        return Caller.of(self._connection.get("/v1/me"))

    def compose(self, **options: Unpack[ComposeOptions]) -> StoredSong:
        return self._made("/v1/songs", options)

    def compose_many(
        self, songs: int | Iterable[ComposeOptions], **shared: Unpack[ComposeOptions]
    ) -> Generator[StoredSong, None, None]:
        """So many songs, whose seeds count up from `seed`, or one for each set of options.

        They come in order, and only a page of them is held. Stopping early cancels the rest.
        """
        if isinstance(songs, int):
            first = shared.get("seed")
            songs = ({} if first is None else {"seed": first + n} for n in range(songs))
        backlog = (self.me().limits or {}).get("backlog", 2 * _BATCH)
        size = max(min(backlog // 2, _BATCH), 1)  # two batches are under way at once
        return self.batches.stream((shared | own for own in songs), size)

    def rewrite(self, song: Source, **options: Unpack[RewriteOptions]) -> StoredSong:
        """A new melody over the same chords and form."""
        return self._made("/v1/songs/rewrite", {"song": _sent(song), **options})

    def continue_(self, song: Source, **options: Unpack[ContinueOptions]) -> StoredSong:
        """A whole song that starts with this one."""
        return self._made("/v1/songs/continue", {"song": _sent(song), **options})

    def harmonize(self, song: Source) -> StoredSong:
        """The same melody with new chords."""
        return self._made("/v1/songs/harmonize", {"song": _sent(song)})

    def arrange(self, song: Source, seed: int | None = None) -> StoredSong:
        """The same song in the `learned` style. A seed asks for another band."""
        return self._made("/v1/songs/arrange", {"song": _sent(song), "seed": seed})

    def store(self, song: Song, parent: Stored | None = None) -> StoredSong:
        """Keep an edited document, so that it can be fetched in every format."""
        return self._made("/v1/songs/edit", {"song": song, "parent": parent and _id(parent)})

    def score(self, song: Source, model: str | None = None) -> Score:
        """How surprising a model finds the sung notes."""
        body = {"song": _sent(song), "model": model}
        return Score.of(self._connection.result("scores", "/v1/scores", body))

    def upload(self, file: str | os.PathLike[str]) -> StoredSong:
        """The song in a MIDI, MusicXML or JSON file."""
        connection, file = self._connection, Path(file)
        sent = connection.send(
            "POST",
            "/v1/songs/upload",
            connection.patience,
            params={"name": file.name},
            content=file.read_bytes(),
        ).json()
        return StoredSong.of(connection.ended("songs", sent["id"], sent))

    def file(self, song: Stored, ending: str = "mid") -> bytes:
        """The song as mid, musicxml, json, mp3, wav or png."""
        return self._connection.send("GET", path("songs", f"{_id(song)}.{ending}")).content

    def save(self, song: Stored, file: str | os.PathLike[str]) -> None:
        """Write the song in the format that the name's ending gives."""
        file = Path(file)
        if not file.suffix:
            raise InputError("file", f"{quoted(file.name)} needs an ending, such as .mid or .mp3")
        file.write_bytes(self.file(song, file.suffix[1:].lower()))

    def submit(self, **options: Unpack[ComposeOptions]) -> StoredSong:
        """As `compose`, but returns once the request is stored."""
        return StoredSong.of(self._connection.post("/v1/songs", options))

    def get(self, song: Stored) -> StoredSong:
        """As it is now."""
        return StoredSong.of(self._connection.get(path("songs", _id(song))))

    def wait(self, song: Stored) -> StoredSong:
        return StoredSong.of(self._connection.ended("songs", _id(song)))

    def progress(self, song: Stored) -> Iterator[StoredSong]:
        """The song whenever its status changes, until it has ended."""
        return map(StoredSong.of, self._connection.events(path("songs", _id(song), "/events")))

    def cancel(self, song: Stored) -> StoredSong:
        return StoredSong.of(self._connection.post(path("songs", _id(song), "/cancel"), {}))

    def delete(self, song: Stored) -> None:
        self._connection.delete(path("songs", _id(song)))

    def songs(self) -> Iterator[StoredSong]:
        """The caller's songs, newest first."""
        return map(StoredSong.of, self._connection.items("/v1/songs"))

    def _made(self, url: str, body: Mapping[str, object]) -> StoredSong:
        return StoredSong.of(self._connection.result("songs", url, body))


def _id(song: Stored) -> str:
    return song if isinstance(song, str) else song.id


def _sent(song: Source) -> Song | str:
    return song if isinstance(song, Song) else _id(song)
