"""The API's own page. Swagger UI comes from a wheel, so no other site is asked for anything."""

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

from topline.api.callers import remember_visitor
from topline.api.context import Db
from topline.api.pages import page

router = APIRouter(prefix="/docs", include_in_schema=False)
_FILES = StaticFiles(packages=[("fastapi_offline", "static")])
# Looser than the other pages' policy: Swagger UI writes HTML, and its icons are data URLs.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data: blob:; media-src 'self' blob:; form-action 'none'; base-uri 'none'; "
    "frame-ancestors 'none'"
)


@router.get("")
def docs_page(db: Db, request: Request) -> Response:
    response = page("docs.html")
    response.headers["Content-Security-Policy"] = _POLICY
    return remember_visitor(db.settings, request, response)


@router.get("/{name}")
async def swagger_file(request: Request, name: str) -> Response:
    return await _FILES.get_response(name, request.scope)
