"""The Python client for a hosted Topline. See docs/client.md."""

from topline.client.client import Client
from topline.client.errors import (
    ClientError,
    Conflict,
    Forbidden,
    Invalid,
    JobFailed,
    NotFound,
    Problem,
    RateLimited,
    StillWaiting,
    Unauthorized,
    Unavailable,
    Unreachable,
)
from topline.client.options import ComposeOptions
from topline.client.resources import Batch, Caller, Candidate, Round, Score, StoredSong

__all__ = [
    "Batch",
    "Caller",
    "Candidate",
    "Client",
    "ClientError",
    "ComposeOptions",
    "Conflict",
    "Forbidden",
    "Invalid",
    "JobFailed",
    "NotFound",
    "Problem",
    "RateLimited",
    "Round",
    "Score",
    "StillWaiting",
    "StoredSong",
    "Unauthorized",
    "Unavailable",
    "Unreachable",
]
