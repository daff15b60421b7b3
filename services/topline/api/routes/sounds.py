"""Recordings of the band's instruments, from which a browser plays any song."""

import json
import zlib
from typing import NamedTuple

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel

from topline.api.admission import Admitting
from topline.api.context import Db, Waiting
from topline.api.rendered import rendered
from topline.api.schemas import as_file
from topline.music.arrange import LEARNED, parse_style
from topline.music.arrange.styles import Drum

router = APIRouter(prefix="/v1/sounds", tags=["playback"])


class SoundFile(BaseModel):
    url: str
    pitches: list[int]
    seconds: float
    usual: bool


class _Bank(NamedTuple):
    track: str
    pitches: list[int]
    seconds: float  # of each
    usual: bool  # most songs need it


# A file for each octave, with every fourth semitone: no note is then bent by more than a tone.
_USUAL_OCTAVES = {"Melody": (3, 4, 5), "Keys": (2, 3, 4), "Bass": (1, 2), "Counter": (4, 5)}
_BANKS = {
    f"{track.lower()}-{octave}": _Bank(
        track, [12 * (octave + 1) + step for step in (2, 6, 10)], 4.0, octave in usual
    )
    for track, usual in _USUAL_OCTAVES.items()
    for octave in range(8)
} | {"drums": _Bank("Drums", [int(drum) for drum in Drum], 1.5, True)}


@router.get("/{style}")
async def catalogue(db: Db, style: str) -> dict[str, list[SoundFile]]:
    """Each track's files. A file holds each of `pitches` in turn, for `seconds`."""
    style, font = parse_style(style), _font(db)
    tracks: dict[str, list[SoundFile]] = {}
    for name, (track, pitches, seconds, usual) in _banks(style).items():
        url = f"{router.prefix}/{style}/{name}.mp3?font={font}"
        listed = SoundFile(url=url, pitches=pitches, seconds=seconds, usual=usual)
        tracks.setdefault(track, []).append(listed)
    return tracks


@router.get("/{style}/{name}.mp3", response_class=Response, responses=as_file("audio/mpeg"))
async def sound_file(admitting: Admitting, waiter: Waiting, style: str, name: str) -> Response:
    """Notes at velocity 100, each track 6 dB under its level in the mix."""
    if name not in _banks(parse_style(style)):
        raise HTTPException(404, f"there is no such sound; {router.prefix}/STYLE lists them")
    style, (track, pitches, seconds, _) = parse_style(style), _BANKS[name]
    order = json.dumps({"style": style, "track": track, "pitches": pitches, "seconds": seconds})
    content = await rendered(admitting, waiter, f"{style}-{name}-{_font(admitting.db)}.bank", order)
    return Response(content, 200, {"Cache-Control": "public, max-age=86400"}, "audio/mpeg")


def _banks(style: str) -> dict[str, _Bank]:
    return {n: bank for n, bank in _BANKS.items() if bank.track != "Counter" or style == LEARNED}


def _font(db: Db) -> str:
    """Part of each name, so that no cache outlives a change of SoundFont."""
    return f"{zlib.crc32(str(db.settings.soundfont).encode()):08x}"
