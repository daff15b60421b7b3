"""The API's conventions, each kept once: retries, idempotency, waiting, pages and events."""

import json
import time
import uuid
from collections.abc import Iterator, Mapping
from math import ceil
from typing import Any
from urllib.parse import quote

import httpx

from topline.client.errors import JobFailed, NotFound, Problem, StillWaiting, problem_in
from topline.client.options import as_json
from topline.client.retries import LOST, Retries

Resource = dict[str, Any]
PENDING = ("queued", "running")
PAGE = 100  # items
_WAIT = 25  # seconds in one request; proxies often give up after 30
_SILENCE = 70  # seconds without a byte; the server holds a request for at most 60
_CONNECT = 5  # seconds


def path(collection: str, id: str, rest: str = "") -> str:
    return f"/v1/{collection}/{quote(id, safe='')}{rest}"


class Connection:
    def __init__(self, url: str, api_key: str | None, deadline: float) -> None:
        headers = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}
        self.http = httpx.Client(base_url=url, headers=headers)
        self.deadline = deadline

    def send(
        self, method: str, url: str, wait: float = 0, retries: Retries | None = None, **parts: Any
    ) -> httpx.Response:
        """Every try of a POST has the same idempotency key, so its work is done once."""
        headers = {"Prefer": f"wait={ceil(wait)}"} if wait > 0 else {}
        if method == "POST":
            headers["Idempotency-Key"] = str(uuid.uuid4())
        retries = retries or Retries(self.deadline)
        while True:
            try:
                response = self.http.request(
                    method, url, headers=headers, timeout=_timeout(retries), **parts
                )
            except LOST as error:
                retries.pause_after(error)
                continue
            if response.is_success:
                return response
            retries.pause_after(problem_in(response))

    def get(self, url: str, wait: float = 0) -> Resource:
        return dict(self.send("GET", url, wait).json())

    def page(self, url: str, cursor: str | None = None, wait: float = 0) -> Resource:
        query = {"limit": PAGE, "cursor": cursor} if cursor else {"limit": PAGE}
        return dict(self.send("GET", url, wait, params=query).json())

    def post(self, url: str, body: Mapping[str, object], wait: float = 0) -> Resource:
        return dict(self.send("POST", url, wait, json=as_json(body)).json())

    def delete(self, url: str) -> None:
        retries = Retries(self.deadline)
        try:
            self.send("DELETE", url, retries=retries)
        except NotFound:
            if not retries.made:  # otherwise an earlier try did it, and its reply was lost
                raise

    @property
    def patience(self) -> float:
        """Seconds for which one request may ask the server to wait."""
        return min(self.deadline, _WAIT)

    def result(self, collection: str, url: str, body: Mapping[str, object]) -> Resource:
        """Ask for work, and return the member of the collection that comes of it."""
        accepted = self.post(url, body, self.patience)
        return self.ended(collection, accepted["id"], accepted)

    def ended(self, collection: str, id: str, resource: Resource | None = None) -> Resource:
        """A resource once its work is done. `resource` is its last known state."""
        end = time.monotonic() + self.deadline
        while not resource or resource["status"] in PENDING:
            left = end - time.monotonic()
            if resource and left <= 0:
                raise StillWaiting(id)
            resource = self.get(path(collection, id), min(left, _WAIT))
        if resource["status"] != "done":
            raise JobFailed(id, resource["error"] or "it was cancelled")
        return resource

    def items(self, url: str) -> Iterator[Resource]:
        """Each page is fetched when the one before it is used up."""
        page = self.page(url)
        yield from page["items"]
        while page["next"]:
            page = self.page(url, page["next"])
            yield from page["items"]

    def events(self, url: str) -> Iterator[Resource]:
        """Each state of a resource up to its last. A stream that breaks is opened again."""
        retries, last = Retries(self.deadline), None
        while True:
            try:
                for resource in self._stream(url):
                    if resource != last:  # a new stream starts with the state as it is
                        yield resource
                    if resource["status"] not in PENDING:
                        return
                    retries, last = Retries(self.deadline), resource
            except (Problem, *LOST) as error:
                if last and not retries.made:  # the stream may have been quiet for long
                    retries = Retries(self.deadline)
                retries.pause_after(error)

    def _stream(self, url: str) -> Iterator[Resource]:
        with self.http.stream(
            "GET", url, timeout=httpx.Timeout(_SILENCE, connect=_CONNECT)
        ) as response:
            if not response.is_success:
                response.read()
                raise problem_in(response)
            # Not iter_lines, which also breaks at a U+2028 in a title.
            unread = b""
            for chunk in response.iter_bytes():
                *lines, unread = (unread + chunk).split(b"\n")
                yield from (json.loads(line[5:]) for line in lines if line.startswith(b"data:"))
        raise httpx.ReadError("the stream closed early", request=response.request)


def _timeout(retries: Retries) -> httpx.Timeout:
    return httpx.Timeout(min(retries.seconds_left + _CONNECT, _SILENCE), connect=_CONNECT)
