"""The studio: one page for composing, editing and searching, so that sound carries across them."""

from typing import NamedTuple

from fastapi import APIRouter, Request, Response

from topline.api.callers import remember_visitor
from topline.api.context import Db
from topline.api.pages import page
from topline.intake.limits import MAX_FILE_BYTES
from topline.music.arrange import STYLES
from topline.music.draft import COMMON_TIME
from topline.music.key import Key
from topline.music.song import FASTEST, SLOWEST
from topline.study.game import is_open

router = APIRouter(include_in_schema=False)


class Choice(NamedTuple):
    """A plain word, and the options of the API that it stands for."""

    word: str
    options: dict[str, object]
    usual: bool = False


_VOICES = [
    Choice("Low", {"range": "baritone"}),
    Choice("Middle", {"range": "mezzo"}, usual=True),
    Choice("High", {"range": "soprano"}),
]
COMPOSING = {
    "Mood": [
        Choice("Bright", {"key": "major"}, usual=True),
        Choice("Calm", {"key": "major", "density": "sparse"}),
        Choice("Wistful", {"key": "minor"}),
        Choice("Urgent", {"key": "minor", "density": "busy"}),
    ],
    "Tempo": [
        Choice("Slow", {"tempo": 72}),
        Choice("Steady", {"tempo": 96}, usual=True),
        Choice("Fast", {"tempo": 124}),
    ],
    "Voice": _VOICES,
    "Style": [Choice(s.title(), {"style": s}, s == "pop") for s in STYLES if s != "plain"],
}
SEARCHING = {
    "Mood": [
        Choice("Bright", {"key": "C major", "chords": "C G Am F"}, usual=True),
        Choice("Yearning", {"key": "C major", "chords": "F G Em Am"}),
        Choice("Wistful", {"key": "A minor", "chords": "Am F C G"}),
    ],
    "Voice": _VOICES,
}
KEYS = [str(Key.on(tonic, minor)) for minor in (False, True) for tonic in range(12)]


@router.get("/")
@router.get("/edit")
@router.get("/search")
@router.get("/songs/{song_id}")
@router.get("/search/{search_id}")
def studio(request: Request, db: Db) -> Response:
    with db.read() as connection:
        game = is_open(connection)
    html = page(
        "studio/page.html",
        composing=COMPOSING,
        searching=SEARCHING,
        keys=KEYS,
        styles=STYLES,
        learned_meters=COMMON_TIME,
        tempos=(SLOWEST, FASTEST),
        upload_bytes=MAX_FILE_BYTES,
        game=game,
    )
    return remember_visitor(db.settings, request, html)
