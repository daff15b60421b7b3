"""The pages' scripts, styles and pictures, served as they are written."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

router = APIRouter(include_in_schema=False)
_FILES = StaticFiles(directory=Path(__file__).parents[1] / "static")


@router.get("/static/{path:path}")
async def static_file(request: Request, path: str) -> Response:
    response = await _FILES.get_response(path, request.scope)
    # Modules of two releases must never meet, so browsers check each against its ETag.
    response.headers["Cache-Control"] = "no-cache"
    return response
