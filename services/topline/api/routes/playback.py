"""A song as the pages play and draw it."""

from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Body, Depends, Response
from msgspec.structs import asdict, replace
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from topline.api.admission import Admitting
from topline.api.context import Db, Waiting
from topline.api.rendered import rendered
from topline.api.schemas import SONG, SongDocument
from topline.api.search_resource import own_search, search_named
from topline.api.song_resource import finished_song
from topline.music.arrange import Track, arrange, parse_style
from topline.music.chord import parse_chord
from topline.music.request import Options
from topline.music.song import Part, Section, Song, song_from_dict

router = APIRouter(prefix="/v1", tags=["playback"])


class ArrangementBody(Options):
    song: SongDocument


class PlayedSection(BaseModel):
    part: Part
    start: int
    duration: int
    scale: list[int] = Field(description="Pitch classes.")


class PlayedChord(BaseModel):
    symbol: str
    start: int
    duration: int
    tones: list[int] = Field(description="Pitch classes.")


class Arrangement(BaseModel):
    tempo: float
    style: str
    ticks: int
    bar_ticks: int
    sections: list[PlayedSection]
    chords: list[PlayedChord]
    tracks: dict[str, list[dict[str, int]]] = Field(
        description="Each player's notes: pitch, start, duration and velocity."
    )


class SheetPage(BaseModel):
    svg: str
    size: list[float]
    bars: list[list[float]]


@router.post("/arrangements", response_model=Arrangement)
def arrangement(body: Annotated[ArrangementBody, Body(examples=[{"song": SONG}])]) -> Response:
    """What each player plays, with the scale of each section and the tones of each chord."""
    song = song_from_dict(body.song)
    return _arrangement(song, arrange(song))


@router.get(
    "/searches/{search_id}/backing", response_model=Arrangement, dependencies=[Depends(own_search)]
)
def backing(db: Db, search_id: str) -> Response:
    """The arrangement over which a search's candidates are heard: two bars, with no melody."""
    with db.read() as connection:
        search = search_named(connection, search_id)
    chords = search.harmony()
    hook = Song(key=search.key, tempo=100, sections=[Section("chorus", "A", 2)], chords=chords)
    # A verse's groove leaves the melody clear, and two more bars keep the band from its ending.
    later = [replace(span, start=span.start + hook.ticks) for span in chords]
    band = arrange(replace(hook, sections=[Section("verse", "A", 4)], chords=chords + later))
    cut = [replace(t, notes=[note for note in t.notes if note.start < hook.ticks]) for t in band]
    return _arrangement(hook, cut)


@router.get("/songs/{song_id}/sheet", response_model=list[SheetPage])
async def lead_sheet(
    admitting: Admitting, waiter: Waiting, song_id: str, width: Literal["wide", "narrow"] = "wide"
) -> Response:
    """The engraved pages: each an `svg`, its `size`, and its `bars` as left, top, width, height."""
    await run_in_threadpool(finished_song, admitting.db, song_id)
    pages = await rendered(admitting, waiter, f"{song_id}.{width}", song_id=song_id)
    return Response(pages, media_type="application/json")


def _arrangement(song: Song, tracks: list[Track]) -> Response:
    sections = [
        {"part": s.part, "start": start, "duration": end - start, "scale": song.key_of(s).scale}
        for s, start, end in song.spans()
    ]
    played = {
        "tempo": song.tempo,
        "style": parse_style(song.style),
        "ticks": song.ticks,
        "bar_ticks": song.bar_ticks,
        "sections": sections,
        "chords": [asdict(c) | {"tones": parse_chord(c.symbol).tones} for c in song.chords],
        "tracks": {track.name: track.notes for track in tracks},
    }
    return Response(msgspec.json.encode(played), media_type="application/json")
