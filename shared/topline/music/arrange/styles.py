"""The styles, each a set of instruments and a groove for each level of energy.

A pattern is four beats of sixteenths. `-` holds and `.` rests. Anything else strikes:

    keys    X x  the chord, accented or not     1 2 3 4  one of its notes from below, left to ring
    bass    X x  the bass, accented or not      5  the fifth     8  the octave     >  a lead-in
    drums   X x o  loud, medium and soft
"""

from enum import IntEnum
from typing import NamedTuple

from topline.errors import InputError, quoted
from topline.music.pitch import plain

LEARNED = "learned"  # plays the tracks that a model wrote into the song; see `stored`
COUNTER_PROGRAM = 24  # a nylon guitar, which plays its counter-melody


class Drum(IntEnum):
    """General MIDI percussion keys."""

    KICK = 36
    RIM = 37
    SNARE = 38
    CLAP = 39
    HAT = 42
    LOW_TOM = 43
    OPEN_HAT = 46
    MID_TOM = 47
    CRASH = 49
    HIGH_TOM = 50
    RIDE = 51
    TAMBOURINE = 54


class Groove(NamedTuple):
    keys: str
    bass: str
    drums: dict[Drum, str]


class Style(NamedTuple):
    melody: int  # General MIDI programs
    keys: int
    bass: int
    grooves: tuple[Groove, Groove, Groove, Groove]  # sparse, light, driving and full
    fill: tuple[Drum, ...]  # spread over the beats that lead into a section


_HELD = "X--- ---- ---- ----"
_BACKBEAT = ".... X... .... X..."
_QUARTERS = "x... o... x... o..."
_EIGHTHS = "x.o. x.o. x.o. x.o."
_FLOOR = "X... X... X... X..."
_OFFBEATS = "..x. ..x. ..x. ..x."
_TOMS = (Drum.SNARE, Drum.HIGH_TOM, Drum.MID_TOM, Drum.LOW_TOM)

_POP = (
    Groove("X--- 2-3- 1-2- 3-2-", _HELD, {}),
    Groove(
        "X--- --x- ---- ----",
        "X--- --x- x--- ----",
        {Drum.KICK: "X... .... x... ....", Drum.RIM: _BACKBEAT, Drum.HAT: _QUARTERS},
    ),
    Groove(
        "X--- x--- x--- x---",
        "X--- --x- x--- -->-",
        {Drum.KICK: "X... ..o. X... ....", Drum.SNARE: ".... x... .... x...", Drum.HAT: _EIGHTHS},
    ),
    Groove(
        "X--- x-x- X--- x-x-",
        "X--- x-x- X--- 5->-",
        {
            Drum.KICK: "X... ..x. X.o. ....",
            Drum.SNARE: _BACKBEAT,
            Drum.HAT: "X.x. X.x. X.x. X.x.",
            Drum.TAMBOURINE: ".... x... .... x...",
        },
    ),
)
_BALLAD = (
    Groove("X--- 2--- 3--- 2---", _HELD, {}),
    Groove("X-2- 3-2- 1-2- 3-2-", _HELD, {}),
    Groove(
        "X-2- 3-2- x-2- 3-2-",
        "X--- ---- x--- ----",
        {Drum.KICK: "x... .... o... ....", Drum.RIM: _BACKBEAT, Drum.HAT: _QUARTERS},
    ),
    Groove(
        "X-1- x-1- X-1- x-1-",
        "X--- --x- x--- -->-",
        {Drum.KICK: "X... ..o. x... ....", Drum.SNARE: ".... x... .... x...", Drum.RIDE: _EIGHTHS},
    ),
)
_ROCK = (
    Groove("X--- --x- ---- x---", _HELD, {Drum.HAT: _QUARTERS}),
    Groove(
        "X--- ---- ---- ----",
        "X-x. x-x. X-x. x-x.",
        {Drum.KICK: "X... .... X... ....", Drum.SNARE: ".... x... .... x...", Drum.HAT: _EIGHTHS},
    ),
    Groove(
        "X--- --X- ---- x---",
        "X-x- x-x- X-x- x-x-",
        {Drum.KICK: "X... .... X.x. ....", Drum.SNARE: _BACKBEAT, Drum.HAT: "X.x. X.x. X.x. X.x."},
    ),
    Groove(
        "X-x- x-X- x-x- X-x-",
        "X-x- x-x- X-x- 5->-",
        {Drum.KICK: "X... ..x. X.x. ....", Drum.SNARE: _BACKBEAT, Drum.RIDE: "X.x. X.x. X.x. X.x."},
    ),
)
_DANCE = (
    Groove(_HELD, _HELD, {Drum.HAT: _OFFBEATS}),
    Groove("X--. ..x- .... x-..", "X-.. ..x- x-.. ..x-", {Drum.KICK: _FLOOR, Drum.HAT: _OFFBEATS}),
    Groove(
        "X-.x -.x- ..x- ..x-",
        "X.x- ..x- ..x- ..x-",
        {Drum.KICK: _FLOOR, Drum.CLAP: ".... x... .... x...", Drum.HAT: "o.x. o.x. o.x. o.x."},
    ),
    Groove(
        "X-.X -.X- .x-. X-x-",
        "X-8. x-8. X-8. x-8.",
        {
            Drum.KICK: _FLOOR,
            Drum.CLAP: _BACKBEAT,
            Drum.HAT: "xo.o xo.o xo.o xo.o",
            Drum.OPEN_HAT: _OFFBEATS,
        },
    ),
)
_BLOCKS = Groove(_HELD, _HELD, {})

_BALLAD_STYLE = Style(melody=11, keys=0, bass=32, grooves=_BALLAD, fill=_TOMS[1:])
_STYLES = {
    "pop": Style(melody=0, keys=4, bass=33, grooves=_POP, fill=_TOMS),
    "ballad": _BALLAD_STYLE,
    "rock": Style(melody=29, keys=0, bass=34, grooves=_ROCK, fill=_TOMS),
    "dance": Style(melody=81, keys=1, bass=38, grooves=_DANCE, fill=(Drum.SNARE,)),
    "plain": Style(melody=0, keys=0, bass=32, grooves=(_BLOCKS,) * 4, fill=()),
    LEARNED: _BALLAD_STYLE,  # its drums and last chord, and any bar that lacks stored tracks
}
STYLES = tuple(_STYLES)


def parse_style(text: str) -> str:
    """The name in STYLES that a user meant."""
    name = plain(text).lower()
    if name not in _STYLES:
        raise InputError("style", f"{quoted(text)} is not a style; choose from {', '.join(STYLES)}")
    return name


def style_named(text: str) -> Style:
    return _STYLES[parse_style(text)]
