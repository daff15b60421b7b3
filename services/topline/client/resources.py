"""What the server answers with. Fields that a newer server adds are passed over."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, Self

from topline.client.errors import JobFailed, StillWaiting
from topline.music.song import ChordSpan, Note, Song, song_from_dict

_READERS: dict[str, Any] = {
    "created_at": datetime.fromisoformat,
    "melody": lambda notes: [Note(**note) for note in notes],
    "chords": lambda spans: [ChordSpan(**span) for span in spans],
    "candidates": lambda candidates: [Candidate.of(candidate) for candidate in candidates],
}


@dataclass(frozen=True)
class _Resource:
    @classmethod
    def of(cls, sent: dict[str, Any]) -> Self:
        known = {f.name: sent[f.name.lstrip("_")] for f in fields(cls)}
        return cls(**{k: _READERS[k](v) if k in _READERS else v for k, v in known.items()})


@dataclass(frozen=True)
class StoredSong(_Resource):
    id: str
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    error: str | None
    parent: str | None  # the song of which this is a new version
    created_at: datetime
    _song: dict[str, Any] | None = field(repr=False)

    @cached_property
    def song(self) -> Song:
        """The document. Raises `JobFailed` or `StillWaiting` unless the status is done."""
        if self.status in ("failed", "cancelled"):
            raise JobFailed(self.id, self.error or "it was cancelled")
        if self._song is None:
            raise StillWaiting(self.id)
        return song_from_dict(self._song)


@dataclass(frozen=True)
class Score(_Resource):
    model: str
    notes: int
    nats: float


@dataclass(frozen=True)
class Batch(_Resource):
    id: str
    status: Literal["queued", "running", "done"]
    total: int
    done: int
    failed: int
    cancelled: int
    created_at: datetime


@dataclass(frozen=True)
class Candidate(_Resource):
    id: str
    melody: list[Note]
    favourite: bool  # it is the last round's choice


@dataclass(frozen=True)
class Round(_Resource):
    id: str  # of the search
    round: int
    candidates: list[Candidate]
    rounds_left: int
    key: str
    chords: list[ChordSpan]


@dataclass(frozen=True)
class SearchEntry(_Resource):
    id: str
    created_at: datetime


@dataclass(frozen=True)
class Caller(_Resource):
    kind: Literal["admin", "key", "visitor"]
    scopes: list[str]
    limits: dict[str, int] | None
    jobs_left: int | None  # today
