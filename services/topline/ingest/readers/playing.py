"""Written bars as they are played: one after another, with their ties joined."""

from collections import Counter
from itertools import zip_longest

import numpy as np

from topline.ingest.readers.measures import Measure, Voice
from topline.ingest.readers.timing import set_meter, set_tempo
from topline.ingest.score import END, WRITTEN_VELOCITY, Harmony, Marker, Score, Track, in_order
from topline.music.song import BAR


def play(score: Score, bars: list[Measure], order: list[int], names: dict[str, str]) -> None:
    """Fill the score from the bars in this order. `names` are the parts', by id."""
    voices: dict[Voice, list[list[float]]] = {}
    syllables: Counter[Voice] = Counter()
    tied: dict[tuple[str, int], list[float]] = {}
    tempos: Counter[float] = Counter()
    tempo, previous = None, -1
    for index, start in zip(order, _lay_out(score, bars, order), strict=True):
        bar = bars[index]
        for note in bar.notes:
            held = tied.pop((note.voice.part, note.pitch), None)
            if held and abs(held[END] - start - note.start) < 0.5:
                held[END] = start + note.end
            else:
                held = [start + note.start, start + note.end, note.pitch, WRITTEN_VELOCITY]
                voices.setdefault(note.voice, []).append(held)
                syllables[note.voice] += note.sung
            if note.tied_on:
                tied[note.voice.part, note.pitch] = held
        score.harmonies += [Harmony(start + at, chord) for at, chord in bar.harmonies]
        score.markers += [Marker(start + at, text) for at, text in bar.markers]
        if bar.signature and (
            not score.signatures or score.signatures[-1][1:] != bar.signature[1:]
        ):
            score.signatures.append(bar.signature._replace(start=start))
        if index <= previous or bar.route.opens or (index and bars[previous].double_bar):
            score.double_bars.append(start)
        if tempo := bar.tempo or tempo:
            tempos[tempo] += 1
        previous = index
    set_tempo(score, tempos)
    parts = list(names)
    for voice in sorted(voices, key=lambda v: (v.part in parts and parts.index(v.part), v)):
        name = names.get(voice.part, "")
        name += f", staff {voice.staff}" * (voice.staff > 1)
        name += f", line {voice.rank + 1}" * (voice.rank > 0)
        score.tracks.append(Track(name, in_order(np.array(voices[voice])), syllables[voice]))


def _lay_out(score: Score, bars: list[Measure], order: list[int]) -> list[float]:
    """When each played bar starts. Short bars are joined where they add up, and else filled."""
    starts: list[float] = []
    ticks_in: Counter[tuple[int, int]] = Counter()
    completes = False
    for index, following in zip_longest(order, order[1:]):
        bar = bars[index]
        count, unit = meter = bar.meter or (4, 4)
        full, length = BAR * count / unit, round(bar.length)
        opens = following is not None and length + round(bars[following].length) == full
        taken = length
        if not completes and length < full and not (opens and starts):
            taken = round(full)
        upbeat = 0 < length < taken and following is not None and (index == 0 or bar.implicit)
        starts.append(score.end + (taken - length if upbeat else 0))
        score.pickup |= upbeat and len(starts) == 1
        completes = not completes and taken < full
        score.end += taken
        ticks_in[meter] += taken
    if len(order) > 1 and (first := bars[0].meter) and first != bars[order[1]].meter:
        count, unit = bars[order[1]].meter or (4, 4)
        written = BAR * first[0] // first[1]
        if (missing := BAR * count // unit - written) > 0 and ticks_in[first] == written:
            del ticks_in[first]  # a pickup, written as a bar in a metre of its own
            starts = [start + missing for start in starts]
            score.end += missing
            score.pickup = True
    set_meter(score, ticks_in)
    return starts
