"""How each player plays in each part of a song, which keeps separate passages in one manner.

In training it is measured on the song itself. A new song borrows a training song's.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from topline.melody.band.chart import BASS, HELD, KEYS, LENGTH, PITCH, PLAYERS, Chart, Passage
from topline.melody.chance import uniform
from topline.melody.sixteenths import BAR_SLOTS
from topline.music.song import PARTS, SUNG_PARTS

ROLES = 2 * len(PARTS)  # each part, the first time and later
DENSITY, THICKNESS, REGISTER, LEGATO, SYNCOPATION, TEMPO = range(GAUGES := 6)
_NEIGHBOURS = 16  # the songs nearest in tempo, one of which lends its manner
_LEAST_NOTES = {BASS: 0.5, KEYS: 3}  # a bar, in every sung part of a song that may lend


def role_of(passage: Passage) -> int:
    return 2 * PARTS.index(passage.section.part) + passage.again


def tempo_gauge(tempo: float) -> float:
    return float(np.clip(2 * np.log2(tempo / 85), -1.5, 2))


def manners_of(chart: Chart, cut: Sequence[Passage], tempo: float) -> Any:
    """(ROLES, players, GAUGES). A role that the song lacks is played like the nearest it has."""
    roles = np.array([role_of(passage) for passage in cut])
    sung = np.array([passage.section.sung for passage in cut])
    manners = np.full((ROLES, len(PLAYERS), GAUGES), tempo_gauge(tempo), np.float32)
    for role in range(ROLES):
        kin = roles == role, roles // 2 == role // 2, sung == (PARTS[role // 2] in SUNG_PARTS)
        rows = next((rows for rows in kin if rows.any()), roles >= 0)
        bars = chart.facts[rows, LENGTH].sum() / BAR_SLOTS
        for player, track in enumerate(PLAYERS):
            manners[role, player, :TEMPO] = _gauges(chart.struck[rows, track], bars)
    return manners


def _gauges(struck: Any, bars: float) -> tuple[float, ...]:
    """Each is scaled to lie mostly within 2 of 0."""
    notes, onsets = struck[struck[..., PITCH] > 0], struck[:, :, 0, PITCH] > 0
    if not len(notes):
        return _density(0), 0, 0, 0, 0
    return (
        _density(len(notes) / bars),
        len(notes) / onsets.sum() - 1.5,
        (notes[:, PITCH].mean() - 60) / 12,
        np.log2(notes[:, HELD].mean() / 4),
        4 * onsets[:, 1::2].sum() / onsets.sum() - 1,
    )


def _density(notes_a_bar: float) -> float:
    return float(np.log2(0.5 + notes_a_bar) - 2)


def may_lend(manners: Any) -> bool:
    """A listener would take a silent player for a fault."""
    sung = manners[[PARTS[role // 2] in SUNG_PARTS for role in range(ROLES)]]
    return all(
        sung[:, PLAYERS.index(track), DENSITY].min() >= _density(least)
        for track, least in _LEAST_NOTES.items()
    )


def borrowed(lenders: Any, tempo: float, seed: int) -> Any:
    """One of (songs, ROLES, players, GAUGES), at this tempo."""
    gauge = tempo_gauge(tempo)
    near = np.argsort(abs(lenders[:, 0, 0, TEMPO] - gauge), kind="stable")[:_NEIGHBOURS]
    manners = lenders[near[int(uniform(seed, 0, 0) * len(near))]].copy()
    manners[..., TEMPO] = gauge
    return manners
