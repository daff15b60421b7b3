"""The corpus admin page. It holds no data: its script asks the API, with the secret if need be."""

from fastapi import APIRouter, Response

from topline.api.pages import page
from topline.intake.limits import MAX_ARCHIVE_BYTES, MAX_ENTRIES

router = APIRouter(include_in_schema=False)


@router.get("/admin/corpora")
def corpus_page() -> Response:
    return page("corpora/page.html", most_bytes=MAX_ARCHIVE_BYTES, most_files=MAX_ENTRIES)
