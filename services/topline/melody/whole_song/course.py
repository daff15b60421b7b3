"""Learning from songs: the likelihood of their words, and of variations on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from torch import Tensor, nn

from topline.melody.scoring import score, total
from topline.melody.sixteenths import slots_in, words_of
from topline.melody.whole_song import variations
from topline.melody.whole_song.lessons import losses
from topline.melody.whole_song.manner import blurred
from topline.melody.whole_song.network import Network
from topline.melody.whole_song.scoring import section_nats
from topline.melody.whole_song.sheet import Records, Sheet, sheet_of
from topline.melody.whole_song.stepper import Stepper
from topline.melody.whole_song.trace import Trace, measured_manner, trace
from topline.music.song import Song

_REARRANGED, _DOUBLED, _TURNED = 0.4, 0.15, 0.3  # the chance of each variation
_UNTOLD = 0.35  # a song is written in a manner but scored without one, so both are taught


def sung_sheet(song: Song, dialect: int = 0) -> Sheet:
    return sheet_of(song, words_of(song.melody, slots_in(song))[0], dialect)


def manners_of(songs: Sequence[Song]) -> Records:
    return np.array([measured_manner(sung_sheet(song)) for song in songs])


@dataclass(frozen=True)
class WholeSongCourse:
    songs: Sequence[tuple[Song, int]]  # each with its dialect; the model writes in dialect 0
    validation: Sequence[Song]
    lanes: int
    teachers: Sequence[nn.Module] = ()

    def exam(self, network: nn.Module) -> float:
        assert isinstance(network, Network)
        nats = partial(section_nats, Stepper(network.arrays()))
        return total(score(nats, song) for song in self.validation).per_note

    def lessons(
        self, network: nn.Module, rng: np.random.Generator
    ) -> Iterator[tuple[Tensor, float]]:
        order: list[int] = rng.permutation(len(self.songs)).tolist()
        varied = (self._varied(*self.songs[place], rng) for place in order)
        return losses(network, varied, len(self.songs), self.lanes, self.teachers)

    def _varied(self, song: Song, dialect: int, rng: np.random.Generator) -> Trace:
        if rng.random() < _REARRANGED:
            song = variations.rearranged(song, rng)
        if rng.random() < _DOUBLED:
            song = variations.doubled(song)
        sheet = sung_sheet(song, dialect)
        if dialect == 0 and rng.random() < _TURNED:
            variations.turn(sheet, int(rng.choice(variations.TURNS)))
        return trace(
            sheet, None if rng.random() < _UNTOLD else blurred(measured_manner(sheet), rng)
        )
