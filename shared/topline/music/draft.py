"""A draft is a song with its form and chords, and only the notes that the user gave."""

from msgspec import UNSET
from msgspec.structs import replace

from topline.errors import InputError
from topline.music.arrange import LEARNED
from topline.music.arrange.stored import unarranged_bars
from topline.music.request import Arrange, Continue, Harmonize, Request, Rewrite, parse_bars
from topline.music.song import BAR, BEAT, MAX_BARS, Song

Span = tuple[int, int]  # ticks
COMMON_TIME = ("4/4", "2/2", "2/4")


def require_common_time(song: Song) -> None:
    if song.meter not in COMMON_TIME:
        raise InputError(
            "meter", f"the models write in 4/4, 2/2 and 2/4, and this song is in {song.meter}"
        )


def needs_band(song: Song) -> bool:
    """Whether the `learned` style has bars of this song left to write, and can write them."""
    return song.style == LEARNED and song.meter in COMMON_TIME and bool(unarranged_bars(song))


def check_source(song: Song, request: Request) -> None:
    """Refuse at once a song on which the request cannot be carried out."""
    if isinstance(request, Harmonize | Continue) and not song.melody:
        raise InputError("song", f"it has no melody to {request.task}; add some notes")
    if isinstance(request, Harmonize):
        return
    require_common_time(song)
    if isinstance(request, Arrange) and not song.chords:
        raise InputError("song", "it has no chords for a band to play; harmonize it first")
    if isinstance(request, Continue) and song.bars > MAX_BARS - 8:
        raise InputError("song", f"it is too near the limit of {MAX_BARS} bars to be continued")
    if isinstance(request, Rewrite):
        last = max(last for _, last in parse_bars(request.bars)) if request.bars else 0
        if last > song.bars:
            raise InputError("bars", f"there is no bar {last}; the song has {song.bars}")
        if not request.bars and not any(section.sung for section in song.sections):
            raise InputError("song", "no section is sung; make one a verse or a chorus")


def singable(song: Song) -> list[Span]:
    """The sung sections, with room before each for a pickup and after each for its last notes."""
    spans = [(start, end) for section, start, end in song.spans() if section.sung]
    return [(max(start - BAR, 0), min(end + 2 * BEAT, song.ticks)) for start, end in spans]


def finished(song: Song, request: Request, **facts: object) -> Song:
    """The song with the request's title and style, and a record of how it was made."""
    asked = request.model_dump(exclude_none=True)
    made_by = {name: asked[name] for name in ("seed", "model") if name in asked}
    style = asked.get("style", song.style)
    return replace(
        song,
        title=asked.get("title", song.title),
        style=style,
        band=song.band if style == LEARNED else UNSET,
        origin={"request": asked, **made_by, **facts},
    )
