"""The `learned` style against composing the same songs, in CPU time on one thread."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from benchmarks.baseline import cpu_seconds
from benchmarks.report import Figure
from topline.cli.writer import write_songs
from topline.melody.band.card import SHIPPED
from topline.music.arrange import arrange
from topline.music.request import Arrange, Compose, Request
from topline.music.song import Song

_Orders = Sequence[tuple[Request, Song | None]]


def run() -> Iterator[Figure]:
    _together([(Compose(seed=0, form="verse:2", style="learned"), None)])
    longest = "verse:8 x32 chorus:8 x32"
    for name, requests, write in (
        ("one song", [Compose(seed=seed) for seed in range(8)], _singly),
        ("in a batch of 256", [Compose(seed=seed) for seed in range(256)], _together),
        ("512 bars", [Compose(seed=1, form=longest)], _singly),
    ):
        asked = [(request, None) for request in requests]
        orders = [(Arrange(), song) for song in write(asked)]
        composing, arranging = (cpu_seconds(partial(write, own), 2) for own in (asked, orders))
        yield Figure(f"{name}: compose", 1e3 * composing / len(asked), "ms a song")
        yield Figure(f"{name}: arrange", 1e3 * arranging / len(asked), "ms a song")
        yield Figure(f"{name}: arranging over composing", arranging / composing, "×", at_most=5)
    [song] = _together([(Compose(seed=7, style="learned"), None)])
    edited = [(Arrange(), replace(song, melody=song.melody[:50] + song.melody[51:]))]
    mending = cpu_seconds(partial(_together, edited))
    yield Figure("one song: arrange after an edit of one note", 1e3 * mending, "ms")
    for style in ("learned", "pop"):
        playing = cpu_seconds(partial(arrange, replace(song, style=style)))
        yield Figure(f"one song: the notes to play or export, {style}", 1e3 * playing, "ms")
    weights = sum(path.stat().st_size for path in SHIPPED.iterdir())
    yield Figure("the band's weights", weights / 1e6, "MB", at_most=10)


def _together(orders: _Orders) -> list[Song]:
    return list(write_songs(orders))


def _singly(orders: _Orders) -> list[Song]:
    return [song for order in orders for song in write_songs([order])]
