"""Choosing the manner in which a brief is sung, from those of the training songs."""

from typing import Any

import numpy as np

from topline.melody.brief import Brief
from topline.melody.chance import uniform
from topline.melody.whole_song.habits import HABIT_NAMES, PACE, SPREAD
from topline.melody.whole_song.sheet import Records, Sheet
from topline.melody.whole_song.trace import measured_manner
from topline.music.song import PARTS

_NEAREST = 24  # one of this many manners is drawn
_VERSE, _CHORUS = PARTS.index("verse"), PARTS.index("chorus")
_USUAL_DENSITY = 5.0
_LEAST_LIFT = 1.5  # semitones by which a new song's chorus lies above its verse


def cast(manners: Records, brief: Brief, sheet: Sheet) -> Records:
    """A manner that suits the song's tempo and key, the range and density asked for, and any
    notes that stay. A rewrite keeps the old melody's register."""
    shift = int(sheet.slots["shift"][0])
    # The model goes only about four fifths of the way from its usual density to the one it is told.
    density = brief.density and _USUAL_DENSITY + 1.25 * (brief.density - _USUAL_DENSITY)
    distance = 4.0 * (manners["minor"] != sheet.setting["minor"])
    if density:
        distance += ((manners["density"] - density) / 0.2) ** 2
    else:
        distance += (np.log(manners["tempo"] / sheet.setting["tempo"]) / 0.1) ** 2
    if brief.new_song:
        distance += 50 * _dull(manners)

    # Every manner may be sung in any octave; each takes the one nearest to where it is wanted.
    middles = (manners["low"] + manners["high"]) / 2
    heard = measured_manner(sheet) if brief.song.melody else None
    if heard is not None:
        sung = sheet.slots["part"][sheet.slots["given_length"] > 0]
        above = sheet.slots["given_pitch"][sheet.slots["given_length"] > 0].mean() - (
            manners["heights"][:, sung].mean(1)
        )
        unlike = ((manners["habits"] - heard["habits"]) / SPREAD) ** 2
        distance += unlike.sum(1) * min(len(sung) / 16, 4)
    elif brief.range:
        above = (brief.range.low + brief.range.high) / 2 - shift - middles
    elif brief.height is not None:
        parts = sheet.slots["part"][sheet.slots["free"] > 0]
        shares = np.bincount(parts, minlength=len(PARTS)) / max(len(parts), 1)
        above = brief.height - shift - (manners["heights"] * shares).sum(1)
    else:
        above = manners["shift"] - shift
    octaves = 12 * np.round(above / 12)
    distance += ((above - octaves) / 2) ** 2
    if brief.range:
        room = brief.range.high - brief.range.low
        distance += np.maximum(manners["high"] - manners["low"] - room, 0) ** 2 / 4

    nearest = np.argsort(distance, kind="stable")[: min(_NEAREST, len(manners) // 4 + 1)]
    chosen = nearest[int(uniform(brief.seed, -1, 0) * len(nearest))]
    manner = manners[chosen : chosen + 1].copy().reshape(())
    for name in ("low", "high", "heights"):
        manner[name] += int(octaves[chosen])
    if density:
        manner["habits"][PACE] *= manner["density"] / density
        manner["density"] = density
    if heard is not None:
        manner["low"], manner["high"] = (
            min(manner["low"], heard["low"]),
            max(manner["high"], heard["high"]),
        )
        manner["classes"] = np.maximum(manner["classes"], heard["classes"])
    if brief.range:
        _squeeze(manner, brief.range.low - shift, brief.range.high - shift)
    return manner


def _dull(manners: Records) -> Any:
    """Real songs do these things, but nobody asking for a new one hopes for them."""
    habits = dict(zip(HABIT_NAMES, manners["habits"].T, strict=True))
    lift = manners["heights"][:, _CHORUS] - manners["heights"][:, _VERSE]
    return (lift < _LEAST_LIFT) | (habits["repeated"] > 0.3) | (habits["breaths"] < 0.015)


def _squeeze(manner: Records, low: int, high: int) -> None:
    """Move a manner, and narrow it if need be, until it lies within two pitches."""
    span = min(manner["high"] - manner["low"], high - low)
    bottom = min(max(manner["low"], low), high - span)
    old = manner["low"], manner["high"]
    manner["heights"] = np.interp(manner["heights"], old, (bottom, bottom + span))
    manner["low"], manner["high"] = bottom, bottom + span
