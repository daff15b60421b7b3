"""When to try a request again, and how long to pause first."""

import logging
import random
import time

import httpx

from topline.client.errors import Conflict, Problem, RateLimited, Unavailable, Unreachable

# Not among them: a URL or header that can never be sent.
LOST = (httpx.TimeoutException, httpx.NetworkError, httpx.RemoteProtocolError, httpx.ProxyError)
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 10  # seconds
_log = logging.getLogger("topline.client")


class Retries:
    """Of one request. Pauses double, with jitter so that clients do not come back together."""

    def __init__(self, seconds: float) -> None:
        self.made = 0
        self._end = time.monotonic() + seconds
        self._backoff = _FIRST_PAUSE

    @property
    def seconds_left(self) -> float:
        return max(self._end - time.monotonic(), 0)

    def pause_after(self, error: Problem | httpx.TransportError) -> None:
        """Raises instead if the error will not pass, or not before the deadline."""
        asked = error.retry_after if isinstance(error, Problem) else None
        pause = (asked or 0) + self._backoff * random.uniform(0.5, 1)
        late = (asked or 0) >= self.seconds_left
        if not isinstance(error, Problem):
            if late:
                raise Unreachable(f"no answer from {error.request.url} ({error!r})") from error
        elif late or not _passes(error):
            raise error
        _log.log(
            logging.WARNING if self._backoff > 1 else logging.INFO,
            "trying again in %.1f s after %s: %s", pause, type(error).__name__, error,
        )  # fmt: skip
        time.sleep(min(pause, self.seconds_left))
        self.made += 1
        self._backoff = min(2 * self._backoff, _LONGEST_PAUSE)


def _passes(problem: Problem) -> bool:
    not_yet = isinstance(problem, Conflict) and problem.retry_after is not None
    return not_yet or isinstance(problem, RateLimited | Unavailable)
