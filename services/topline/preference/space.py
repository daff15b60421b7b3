"""The search space: a unit cube of a few dimensions in which every point is a singable melody."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.quasirandom import SobolEngine

from topline.music.key import Key
from topline.music.pitch import Range
from topline.music.song import ChordSpan, Note
from topline.preference.grid import (
    MIDDLE,
    STEPS,
    Floats,
    Grids,
    grid_of,
    octaves_to,
    transposed,
)
from topline.preference.likeness import sound_of, variety
from topline.preference.melody_vae import steps_of
from topline.preference.networks import Networks
from topline.preference.singing import pitch_costs, rhythm_choices, sing
from topline.preference.small_vae import MOST_DIMENSIONS, in_use

TAIL = 0.025  # of the prior, left off each end of each dimension
ATLAS = 2048
ROOM_ROUND_LIKES = 0.5  # how far a fitted space strays from the liked melodies; 1 is a whole space
REACH_OF_AN_EDIT = 0.25  # of a side of the cube


class Frame(NamedTuple):
    """What every melody of a search has in common."""

    dimensions: int = 4
    key: Key = Key(0, minor=False)
    voice: Range = Range(57, 79)
    chords: tuple[ChordSpan, ...] = ()
    likes: tuple[tuple[Note, ...], ...] = ()


class Melodies(NamedTuple):
    points: Floats  # (n, dimensions)
    grids: Grids  # (n, STEPS)
    sounds: Floats  # (n, 70); see `likeness`

    @classmethod
    def of(cls, points: Floats, grids: Grids) -> "Melodies":
        return cls(points, grids, sound_of(grids))

    def at(self, rows: list[int] | np.ndarray) -> "Melodies":
        return Melodies(self.points[rows], self.grids[rows], self.sounds[rows])

    def joined(self, other: "Melodies") -> "Melodies":
        return Melodies(*(np.concatenate([a, b]) for a, b in zip(self, other, strict=True)))

    @property
    def keys(self) -> list[bytes]:
        """Equal only for equal melodies."""
        keys: list[bytes] = self.grids.view(f"V{STEPS}")[:, 0].tolist()
        return keys

    def distinct(self) -> "Melodies":
        _, first = np.unique(self.grids.view(f"V{STEPS}"), return_index=True)
        return self.at(np.sort(first))


class Space:
    """Between the two VAEs a melody is its latent followed by its lift: the semitones from where
    the melody VAE hears it to where it is sung."""

    def __init__(self, networks: Networks, frame: Frame) -> None:
        self.networks, self.frame = networks, frame
        self._mask = in_use(frame.dimensions)
        self._costs = pitch_costs(frame.key, frame.chords)
        octaves = round((sum(frame.voice) / 2 - MIDDLE - frame.key.shift) / 12)
        self._lift = frame.key.shift + 12 * octaves
        likes = np.array([grid_of(notes) for notes in frame.likes], np.int8).reshape(-1, STEPS)
        self._likes = transposed(likes, octaves_to(likes, sum(frame.voice) / 2))
        self._rhythms = rhythm_choices(networks.rhythms, self._likes)
        if frame.likes:
            self._liked_points = self.encode(self._likes)
            plain = self._plain(self._liked_points)
            self._liked_offsets = self._full(self._likes) - ROOM_ROUND_LIKES * plain

    def encode(self, grids: Grids) -> Floats:
        codes, _ = self.networks.small.encode(self._full(grids)[:, :-1], self._mask)
        shares = torch.special.ndtr(codes[:, : self.frame.dimensions]).double().numpy()
        points: Floats = ((shares - TAIL) / (1 - 2 * TAIL)).clip(0, 1)
        return points

    def decode(self, points: Floats, edit: Grids | None = None) -> Melodies:
        """The melodies at (n, dimensions) points.

        A few dimensions cannot hold a user's own notes, so an `edit` (1, STEPS) bends the space
        to pass through them, and the points round it are variations on it.
        """
        full, rhythms = self._fitted(points), self._rhythms
        if edit is not None:
            home = self.encode(edit)
            pull = np.exp(-np.mean((points - home) ** 2, 1, keepdims=True) / REACH_OF_AN_EDIT**2)
            full += torch.from_numpy(pull).float() * (self._full(edit) - self._fitted(home))
            rhythms = rhythm_choices(self.networks.rhythms, np.concatenate([self._likes, edit]))
        decoded, lift = self.networks.melody.decode(full[:, :-1]), full[:, -1].double().numpy()
        return Melodies.of(points, sing(decoded, lift, rhythms, self._costs, self.frame.voice))

    @cached_property
    def atlas(self) -> Melodies:
        """Melodies spread evenly through the space, decoded once."""
        points = SobolEngine(self.frame.dimensions, scramble=True, seed=0).draw(ATLAS)
        return self.decode(points.double().numpy()).distinct()

    @cached_property
    def variety(self) -> float:
        """The mean distance between two random melodies."""
        return variety(self.atlas.sounds[:256])

    def _full(self, grids: Grids) -> Tensor:
        shift = self.frame.key.shift
        lift = shift - octaves_to(grids, MIDDLE + shift)
        latents, _ = self.networks.melody.encode(steps_of(transposed(grids, -lift)))
        return torch.cat([latents, torch.from_numpy(lift)], 1)

    def _plain(self, points: Floats) -> Tensor:
        codes = torch.zeros(len(points), MOST_DIMENSIONS)
        shares = torch.from_numpy(TAIL + (1 - 2 * TAIL) * points)
        codes[:, : self.frame.dimensions] = torch.special.ndtri(shares)
        latents = self.networks.small.decode(codes, self._mask)
        return torch.cat([latents, torch.full((len(points), 1), self._lift)], 1)

    def _fitted(self, points: Floats) -> Tensor:
        """Shepard's interpolation makes the space pass through each liked melody."""
        if not self.frame.likes:
            return self._plain(points)
        pull = (((points[:, None] - self._liked_points) ** 2).sum(-1) + 1e-9) ** -2
        shares = torch.from_numpy(pull / pull.sum(1, keepdims=True)).float()
        return ROOM_ROUND_LIKES * self._plain(points) + shares @ self._liked_offsets
