"""Where sections begin. A network reads how bars repeat; the usual lengths then settle the rest."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from topline.ingest.analysis.lead_sheet import FRAMES, SILENT, TRIADS, LeadSheet
from topline.ingest.analysis.network import Features, Network, columns
from topline.ingest.score import PITCH, START, VELOCITY
from topline.music.key import Key

NETWORK = Network("boundaries", 48, (1, 2, 4, 8, 1))
_LONGEST = 16  # bars
# The nats that a section gains by its length, from the longest down to one bar.
_LENGTHS = np.array([-1, -2, -1.5, -1, 0.5, 0, 1, 1.25, 2, 0.75, 1, 1, 1.5, 0.5, 0.75, 0.25])
_EAGERNESS = -0.5  # nats for each boundary
_SEAM = 3  # nats for a double bar or a change of key


def likeness(sheet: LeadSheet, keys: Sequence[Key]) -> Features:
    """(3, bars, bars): how alike the bars are in tune, rhythm and chords, whatever their keys."""
    shifts = np.repeat([key.shift for key in keys], FRAMES)
    tune = np.take_along_axis(sheet.tune, (np.arange(12) + shifts[:, None]) % 12, 1)
    at = sheet.frame_of(sheet.melody[:, START])
    tune[at] *= 2
    rhythm = np.bincount(at, minlength=len(tune)).clip(0, 1).astype(np.float32)
    roots, kinds = sheet.chords
    harmony = TRIADS[(roots - shifts)[2::4] % 12, kinds[2::4]]
    bars = [frames.reshape(sheet.bars, -1) for frames in (tune, rhythm, harmony)]
    units = [b / (np.linalg.norm(b, axis=1, keepdims=True) + 1e-6) for b in bars]
    return np.stack([unit @ unit.T for unit in units])


def material(alike: Features) -> Features:
    """(bars, bars): tune and chords together, or the tune alone where there are no chords."""
    return np.asarray(0.7 * alike[0] + 0.3 * alike[2] if alike[2].any() else alike[0])


def along_diagonals(alike: Features) -> Features:
    """Running sums, so that `[a + n, b + n] - [a, b]` compares the n bars from a and from b."""
    bars = alike.shape[-1]
    sums = np.zeros((*alike.shape[:-2], bars + 1, bars + 1), np.float32)
    for row in range(bars):
        sums[..., row + 1, 1:] = sums[..., row, :-1] + alike[..., row, :]
    return sums


def bar_features(sheet: LeadSheet, keys: Sequence[Key], alike: Features) -> Features:
    bars = np.arange(sheet.bars)
    sums = along_diagonals(np.pad(alike, ((0, 0), (8, 8), (8, 8))))
    here = sums[:, 8:-9, 8:-9]
    repeats = []
    for reach in (2, 4, 8):
        apart = (abs(bars[:, None] - bars) >= max(reach, 4)) / np.float32(reach)
        onward = (sums[:, 8 + reach : reach - 9, 8 + reach : reach - 9] - here) * apart
        back = (here - sums[:, 8 - reach : -9 - reach, 8 - reach : -9 - reach]) * apart
        begins = onward - back
        repeats += [onward.max(2), back.max(2), begins.max(2), -begins.min(2)]
    near = [alike[:, bars, (bars + lag) % sheet.bars] for lag in (-8, -4, -2, -1, 2, 4, 8)]

    at = sheet.frame_of(sheet.melody[:, START])
    onsets = np.bincount(at // 2, minlength=8 * sheet.bars).reshape(-1, 8)
    pitch = sheet.melody[:, PITCH] - np.median(sheet.melody[:, PITCH])
    roots, kinds = sheet.chords
    degrees = (roots - np.repeat([key.shift for key in keys], FRAMES)) % 12
    degrees[kinds == SILENT] = -1
    played = sheet.frame_of(sheet.backing[:, START]) // FRAMES
    busy = np.bincount(played, minlength=sheet.bars)
    texture = np.array(
        [np.log1p(busy)]
        + [
            np.bincount(played, sheet.backing[:, c], sheet.bars) / (busy + 0.01)
            for c in (PITCH, VELOCITY)
        ]
    )
    texture = np.tanh(np.diff(texture, prepend=texture[:, :1]) / [[0.5], [6], [10]])
    return columns(
        2 * np.vstack(repeats + near).T - 0.7,
        onsets.clip(0, 2),
        sheet.tune.reshape(sheet.bars, 4, -1).sum(2) / 4,
        np.bincount(at // FRAMES, pitch, sheet.bars) / (onsets.sum(1) + 0.01) / 4,
        degrees[2::FRAMES, None] == (0, 2, 4, 5, 7, 9, -1),
        degrees[13::FRAMES, None] == (0, 4, 7, 9),
        texture.T,
        np.exp(-bars / 4),
        np.exp(-bars[::-1] / 4),
        bars == round(at[0] / FRAMES),
        np.full(sheet.bars, not sheet.harmonies),
    )


def boundary_odds(sheet: LeadSheet, keys: Sequence[Key], alike: Features) -> NDArray[np.float64]:
    """For each bar, the log-odds that a section begins there. A passage's repeats all vote."""
    odds = NETWORK.logits(bar_features(sheet, keys, alike))[:, 0].astype(float)
    sums = along_diagonals(np.pad(material(alike), 4))
    votes = ((sums[8:-1, 8:-1] - sums[:-9, :-9]) / 8) ** 6  # by the eight bars around each
    np.fill_diagonal(votes, 1)
    return np.asarray(votes @ odds / votes.sum(1))


def best_boundaries(
    odds: NDArray[np.float64], seams: Collection[int] = (), fixed: Collection[int] = ()
) -> list[int]:
    """The first bar of each section, and then the song's end."""
    gains = np.append(odds + _EAGERNESS, 0)
    gains[list(seams)] += _SEAM
    gains[list(fixed)] += 1000
    best, before = np.zeros(len(gains)), [0] * len(gains)
    for bar in range(1, len(gains)):
        first = max(bar - _LONGEST, 0)
        options = best[first:bar] + _LENGTHS[first - bar :]
        before[bar] = first + int(options.argmax())
        best[bar] = options[before[bar] - first] + gains[bar]
    bounds = [len(odds)]
    while bounds[-1]:
        bounds.append(before[bounds[-1]])
    return bounds[::-1]
