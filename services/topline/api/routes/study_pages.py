"""The pages of studies: the participant's, the researcher's, and the public game."""

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from topline.api.context import Db
from topline.api.pages import page
from topline.study.game import is_open
from topline.study.report.editions import STYLE

router = APIRouter(include_in_schema=False)


@router.get("/study/{study_id}")
def taking_part(study_id: str) -> Response:
    return page("study/participant.html", study=study_id)


@router.get("/admin/studies")
def studies() -> Response:
    """The page holds no data: it asks the API, with the admin secret where there is one."""
    return page("study/admin.html")


@router.get("/admin/studies/report.css")
def report_style() -> Response:
    return FileResponse(STYLE, headers={"Cache-Control": "no-cache"})


@router.get("/game")
def guessing_game(db: Db) -> Response:
    with db.read() as connection:
        available = is_open(connection)
    return page("study/game.html", 200 if available else 404, available=available)
