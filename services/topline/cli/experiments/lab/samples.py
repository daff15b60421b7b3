"""Songs written for an experiment: many to measure, and a few to listen to."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from topline.melody.composing import fulfil
from topline.melody.models import MelodyModel
from topline.music.guard import CopyIndex
from topline.music.request import Compose, Rewrite
from topline.music.song import Song
from topline.structure.planning import plan

Versions = Sequence[Sequence[Song]]  # for each song of the corpus, what stands for it
TAKES = 3
_EXAMPLE = Compose(
    key="C major",
    tempo=110,
    form="verse:4 chorus:4",
    chords="verse: C G Am F; chorus: F G C Am",
    style="plain",
)
_EXAMPLE_SEEDS = 64


def as_written(songs: Sequence[Song]) -> Versions:
    return [[song] for song in songs]


def rewritten(model: MelodyModel, songs: Sequence[Song], temperature: float = 1) -> Versions:
    """TAKES new melodies over each song's chords and form."""
    bare = [replace(song, melody=[]) for song in songs for _ in range(TAKES)]
    orders = [(Rewrite(seed=seed, temperature=temperature), s) for seed, s in enumerate(bare)]
    written = fulfil(model, orders)
    return [written[first : first + TAKES] for first in range(0, len(written), TAKES)]


def examples(models: Mapping[str, MelodyModel], index: CopyIndex) -> dict[str, Song]:
    """Eight bars from each model, over the same chords: its first seed that quotes nothing.

    A model gets none if every seed has six notes in a row of a training song.
    """
    requests = [_EXAMPLE.model_copy(update={"seed": seed}) for seed in range(_EXAMPLE_SEEDS)]
    orders = [(request, plan(request, None)) for request in requests]
    chosen = {}
    for name, model in models.items():
        if own := [s for s in fulfil(model, orders) if not index.longest_match(s.melody)]:
            chosen[name] = replace(own[0], title=name)
    return chosen
