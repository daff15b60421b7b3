"""Every error leaves as an RFC 9457 problem document."""

from collections.abc import Mapping
from http import HTTPStatus
from math import ceil

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from starlette.exceptions import HTTPException

from topline.errors import InputError
from topline.music.request import input_error

MEDIA_TYPE = "application/problem+json"
OUTAGES = (OperationalError, PoolTimeoutError)


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str  # the cause and the mend
    field: str | None = None


def problem(
    status: int, detail: str, field: str | None = None, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    document = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, field=field)
    return JSONResponse(document.model_dump(exclude_none=True), status, headers, MEDIA_TYPE)


def refusal(error: HTTPException) -> JSONResponse:
    return problem(error.status_code, error.detail, headers=error.headers)


def outage() -> JSONResponse:
    return problem(503, "the database is not answering; try again", headers={"Retry-After": "2"})


def too_many(cause: str, seconds: float) -> HTTPException:
    wait = max(ceil(seconds), 1)
    when = f"{ceil(wait / 60)} minutes" if wait > 90 else f"{wait} s"
    return HTTPException(429, f"{cause}; try again in {when}", {"Retry-After": str(wait)})


async def refuse_nul(request: Request) -> None:
    """Nothing has a NUL in its name, and Postgres fails if it is asked to look for one."""
    if "\0" in request.scope["path"]:
        raise HTTPException(404, "there is nothing at this address")
    if b"%00" in request.scope["query_string"]:
        raise InputError("query", "it holds a NUL character; remove it")


def answer_errors_as_problems(app: FastAPI) -> None:
    @app.exception_handler(InputError)
    async def bad_input(_request: Request, error: InputError) -> JSONResponse:
        return problem(422, str(error), error.field)

    @app.exception_handler(RequestValidationError)
    async def bad_request(request: Request, error: RequestValidationError) -> JSONResponse:
        if isinstance(error.body, bytes):
            return problem(415, "send JSON, with the header Content-Type: application/json")
        return await bad_input(request, input_error(error.errors()[0]))

    @app.exception_handler(HTTPException)
    async def refused(_request: Request, error: HTTPException) -> JSONResponse:
        return refusal(error)

    async def database_away(_request: Request, _error: Exception) -> JSONResponse:
        return outage()

    for kind in OUTAGES:
        app.add_exception_handler(kind, database_away)
