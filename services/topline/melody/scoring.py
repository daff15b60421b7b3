"""The measure by which all melody models are compared: nats for the notes of sung sections."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from topline.melody.sixteenths import Word, companion_nats, slots_in, words_of
from topline.music.draft import require_common_time
from topline.music.song import SIXTEENTH, Song

SectionNats = Callable[[Song, list[Word]], NDArray[np.float64]]


class Score(NamedTuple):
    notes: int
    nats: float
    new_notes: int  # in sections whose label has not been heard before
    new_nats: float

    @property
    def per_note(self) -> float:
        return self.nats / self.notes

    @property
    def per_new_note(self) -> float:
        return self.new_nats / self.new_notes


def score(section_nats: SectionNats, song: Song) -> Score:
    require_common_time(song)
    line, hidden = words_of(song.melody, slots_in(song))
    edges = [0] + [end // SIXTEENTH for _, _, end in song.spans()]
    shown, unseen = (np.histogram([w.start for w in words], edges)[0] for words in (line, hidden))
    notes = shown + unseen
    nats = section_nats(song, line) + np.vectorize(companion_nats)(notes, unseen)
    labels = [section.label for section in song.sections]
    sung = np.array([section.sung for section in song.sections])
    new = sung & [labels.index(label) == place for place, label in enumerate(labels)]
    return Score(
        int(notes[sung].sum()),
        float(nats[sung].sum()),
        int(notes[new].sum()),
        float(nats[new].sum()),
    )


def total(scores: Iterable[Score]) -> Score:
    return Score(*map(sum, zip(*scores, strict=True)))
