"""From what a model wrote for each window to the words that a brief has room for."""

from typing import Any

import numpy as np

from topline.melody.brief import Brief
from topline.melody.sixteenths import Written
from topline.melody.word_lstm.sentences import octaves_to


def octaves_for(brief: Brief) -> int:
    """Sing in the octave of the range, or else of the old melody. In semitones."""
    shift = brief.song.key_of(brief.song.sections[0]).shift
    height = sum(brief.range) / 2 if brief.range else brief.height
    return 0 if height is None else octaves_to(height - shift)


def within(brief: Brief, starts: Any, pitches: Any, lengths: Any) -> Written:
    """The words that start in free slots, cut where those end or the next word starts."""
    if not brief.free:
        return []
    firsts, lasts = np.array(brief.free).T
    span = firsts.searchsorted(starts, side="right") - 1
    free = (span >= 0) & (starts < lasts[span])
    starts, ends = starts[free], np.minimum(starts + lengths, lasts[span])[free]
    ends[:-1] = np.minimum(ends[:-1], starts[1:])
    return list(zip(starts.tolist(), pitches[free].tolist(), (ends - starts).tolist(), strict=True))
