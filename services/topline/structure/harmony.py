"""Each bar's chords for a form: the user's where they gave some, and the HMM's elsewhere."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from msgspec.structs import replace

from topline.music.key import Key
from topline.music.progression import Bar, parse_progressions, repeated, transposed
from topline.music.request import Planning
from topline.music.song import BAR, Note, Section
from topline.structure.arrays import Floats, shipped_arrays
from topline.structure.chords import ChordModel
from topline.structure.harmonising import fit_of_triads, sung_classes


@cache
def _model(minor: bool) -> ChordModel:
    return ChordModel(shipped_arrays(), minor)


def harmony(
    request: Planning,
    sections: Sequence[Section],
    key: Key,
    tempo: float,
    known: Mapping[str, list[Bar]],
    hook: Sequence[Note] = (),
) -> list[Bar]:
    """`known` has the chords of labels that were heard before, in C major or A minor."""
    typed = parse_progressions(request.chords) if request.chords else {}
    unwritten = [s for s in sections if not ({s.part, None} & typed.keys() or s.label in known)]
    written = _written(request, unwritten, sections, key, tempo, hook)
    longest = max(section.bars for section in sections)
    bars: list[Bar] = []
    for section in sections:
        if own := typed.get(section.part):
            bars += repeated(own, section.bars)
        elif own := typed.get(None):
            # A progression that is longer than any section runs on through them.
            bars += repeated(own, section.bars, len(bars) if len(own) > longest else 0)
        elif own := known.get(section.label):
            bars += transposed(repeated(own, section.bars), key.shift)
        else:  # a shorter section of a label keeps its opening and its cadence
            own = written[section.label]
            bars += own[: max(section.bars - 2, 0)] + own[-min(section.bars, 2) :]
    return bars


def _written(
    request: Planning,
    sections: Sequence[Section],
    form: Sequence[Section],
    key: Key,
    tempo: float,
    hook: Sequence[Note],
) -> dict[str, list[Bar]]:
    """Chords for each label. The singing and the whole form both end on a cadence."""
    model, rng = _model(key.minor), request.randomness("chords")
    sampling = request.decoding == "sample"
    last_sung = next((section for section in reversed(form) if section.sung), form[-1])
    chords: dict[str, list[Bar]] = {}
    ends: dict[str, int] = {}  # the HMM's state at the end of each label
    state = None
    for section in sections:
        if section.label not in chords:
            length = max(other.bars for other in sections if other.label == section.label)
            opening = _hook_weights(model, hook, key) if hook and section.part == "chorus" else None
            closing = section.label in (last_sung.label, form[-1].label)
            closing &= opening is None or length > 2  # two bars of hook leave no room for one
            asked = section.part, length, state, closing, opening
            states = model.sample(*asked, rng) if sampling else model.decode(*asked)
            bars = model.with_passing_chords(model.triads(states), tempo, rng if sampling else None)
            if opening is not None:  # passing chords know nothing of the hook
                bars[:2] = [(bar[0],) * 4 for bar in bars[:2]]
            chords[section.label], ends[section.label] = transposed(bars, key.shift), states[-1]
        state = ends[section.label]
    return chords


def _hook_weights(model: ChordModel, hook: Sequence[Note], key: Key) -> Floats:
    at_home = [replace(note, pitch=note.pitch - key.shift) for note in hook]
    first, second = fit_of_triads(shipped_arrays(), sung_classes(at_home, 2, BAR))
    fit = first[model.pairs[:, 0]] + second[model.pairs[:, 1]]
    weights: Floats = np.exp(fit - fit.max())
    return weights
