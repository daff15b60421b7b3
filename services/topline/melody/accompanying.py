"""The last step of a song in the `learned` style: writing the band wherever it is missing."""

from collections.abc import Callable, Sequence

from msgspec import UNSET
from msgspec.structs import replace

from topline.music.arrange import LEARNED
from topline.music.draft import needs_band
from topline.music.request import MAX_SEED, Arrange, Request, Score
from topline.music.song import Song


def accompany(
    orders: Sequence[tuple[Request, Song]], pause: Callable[[], None] = lambda: None
) -> list[Song]:
    """The songs, of which those in other styles are as they were."""
    songs = [_as_asked(request, song) for request, song in orders]
    wanting = {
        place: (song, _seed(request, song))
        for place, ((request, _), song) in enumerate(zip(orders, songs, strict=True))
        if needs_band(song) and not isinstance(request, Score)
    }
    if not wanting:
        return songs
    from topline.melody.band.arranger import shipped_arranger  # other styles never load it

    written = shipped_arranger().arrange(list(wanting.values()), pause)
    arranged = dict(zip(wanting, written, strict=True))
    return [arranged.get(place, song) for place, song in enumerate(songs)]


def _as_asked(request: Request, song: Song) -> Song:
    if not isinstance(request, Arrange):
        return song
    return replace(song, style=LEARNED, band=song.band if request.seed is None else UNSET)


def _seed(request: Request, song: Song) -> int:
    """Arranging a song later gives the band that it would have been composed with."""
    if isinstance(request, Arrange) and request.seed is not None:
        return request.seed
    seed = song.band.seed if song.band else song.origin.get("seed")
    return seed if type(seed) is int and 0 <= seed <= MAX_SEED else 0
