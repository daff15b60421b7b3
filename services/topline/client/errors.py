"""What a call can raise. A server's refusal is a `Problem`, with a class for each status."""
# ruff: noqa: N818

import httpx


class ClientError(Exception):
    """The base of the client's errors."""


class Unreachable(ClientError):
    """No answer came before the deadline. The server may have carried the request out."""


class StillWaiting(ClientError):
    """The work was accepted and has not ended. It goes on, and can be fetched by its `id`."""

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.id = id

    def __str__(self) -> str:
        return (
            f"{self.id} has not ended yet; wait for it again, or give the client a later deadline"
        )


class JobFailed(ClientError):
    """The work failed or was cancelled."""

    def __init__(self, id: str, reason: str) -> None:
        super().__init__(id, reason)
        self.id, self.reason = id, reason

    def __str__(self) -> str:
        return f"{self.id}: {self.reason}"


class Problem(ClientError):
    """An RFC 9457 problem document. `detail` gives the cause and the mend."""

    def __init__(
        self,
        status: int,
        detail: str,
        field: str | None = None,
        retry_after: float | None = None,  # seconds
        request_id: str | None = None,  # by which the host finds it in the logs
    ) -> None:
        super().__init__(status, detail, field, retry_after, request_id)
        self.status, self.detail, self.field = status, detail, field
        self.retry_after, self.request_id = retry_after, request_id

    def __str__(self) -> str:
        return f"{self.detail} (HTTP {self.status})"


class Invalid(Problem):
    """The request cannot be used. `field` names what to mend."""


class Unauthorized(Problem):
    """The key is wrong, revoked or missing."""


class Forbidden(Problem):
    """The key lacks a scope, or the thing is another caller's."""


class NotFound(Problem):
    """Nothing has this id."""


class Conflict(Problem):
    """The thing is not in a state for this, as when a finished song is cancelled."""


class RateLimited(Problem):
    """One of the caller's limits is spent until after the deadline."""


class Unavailable(Problem):
    """The server stayed full or down until the deadline."""


_BY_STATUS: dict[int, type[Problem]] = {
    **dict.fromkeys((400, 413, 415, 422), Invalid),
    401: Unauthorized,
    403: Forbidden,
    404: NotFound,
    409: Conflict,
    429: RateLimited,
    **dict.fromkeys((502, 503, 504), Unavailable),
}


def problem_in(response: httpx.Response) -> Problem:
    headers, status = response.headers, response.status_code
    if headers.get("content-type", "").startswith("application/problem+json"):
        document = response.json()
    elif response.has_redirect_location:
        document = {"detail": f"the server is at {headers['location']}; use that address"}
    else:  # a proxy's own page
        document = {}
    pause = headers.get("retry-after", "")
    return _BY_STATUS.get(status, Problem)(
        status,
        document.get("detail", response.reason_phrase),
        document.get("field"),
        float(pause) if pause.isdecimal() else None,
        headers.get("x-request-id"),
    )
