"""MIDI files of type 0 and 1, karaoke files and RIFF MIDI. Each channel of a track is a `Track`."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from topline.errors import counted
from topline.ingest.readers.channels import Channels
from topline.ingest.readers.midi_text import Words, words_in
from topline.ingest.readers.smf import META, Chunk, Metas, read_smf
from topline.ingest.readers.timing import set_meter, set_tempo
from topline.ingest.score import (
    END,
    PITCH,
    START,
    Score,
    Signature,
    Track,
    in_order,
)
from topline.intake.limits import check_bars
from topline.music.song import BAR, BEAT, PARTS

_TEMPO, _METER, _KEY = 0x51, 0x58, 0x59
_OUR_MARKER = re.compile(rf"({'|'.join(PARTS)})( \D.*)?")


def read_midi(content: bytes) -> Score:
    resolution, chunks = read_smf(content)
    scale = BEAT / resolution
    events = sorted((e for chunk in chunks for e in chunk.events), key=lambda event: event.tick)
    metas: Metas = {kind: [] for kind in range(256)}
    for tick, status, data in events:
        if status == META:
            metas[data[0]].append((tick * scale, data[1:]))
    words = words_in(chunks, metas)
    score = Score("midi", words.title, markers=words.markers, harmonies=words.harmonies)
    _add_tracks(score, chunks, words, Channels(events), scale)
    score.signatures = _signatures(score, metas[_KEY])
    score.by_topline = bool(score.markers and score.signatures) and all(
        _OUR_MARKER.fullmatch(text) for _, text in score.markers
    )
    score.end = max((track.notes[:, END].max() for track in score.tracks), default=0)
    if score.by_topline:  # its band rings on after the last bar
        score.end = chunks[0].events[-1].tick * scale
    elif score.markers or score.harmonies:  # otherwise silence after the last note is only padding
        score.end = max(score.end, events[-1].tick * scale)
    _set_tempo(score, metas[_TEMPO])
    _set_bars(score, metas[_METER])
    check_bars(score.end / score.bar_ticks)
    return score


def _add_tracks(
    score: Score, chunks: list[Chunk], words: Words, channels: Channels, scale: float
) -> None:
    left_out: Counter[str] = Counter()
    for chunk, name in zip(chunks, words.names, strict=True):
        for channel, notes in sorted(chunk.notes.items()):
            drums = channels.are_drums(channel, notes[:, START])
            notes[:, PITCH] += channels.semitones(channel, notes[:, START])
            unplayable = ~drums & ((notes[:, PITCH] < 0) | (notes[:, PITCH] > 127))
            left_out["drum note"] += int(drums.sum())
            left_out["unplayable note"] += int(unplayable.sum())
            notes = in_order(notes[~drums & ~unplayable]) * (scale, scale, 1, 1)
            if len(notes):
                around = np.add.outer((-2, 2), words.syllables)
                first, after = np.searchsorted(notes[:, START], around)
                shown = name if len(chunk.notes) == 1 else f"channel {channel + 1}"
                score.tracks.append(Track(shown, notes, int((after > first).sum())))
    score.remarks += [f"{counted(n, kind)} left out" for kind, n in left_out.items() if n]
    if unclosed := sum(chunk.unclosed for chunk in chunks):
        score.remarks.append(f"{counted(unclosed, 'note')} had no end, and got one")


def _signatures(score: Score, events: list[tuple[float, bytes]]) -> list[Signature]:
    possible = {}
    for start, data in events:
        sharps = int.from_bytes(data[:1], signed=True)
        if len(data) == 2 and abs(sharps) <= 7 and data[1] <= 1:
            possible[start] = Signature(start, sharps, bool(data[1]))
        elif (remark := "an impossible key signature was ignored") not in score.remarks:
            score.remarks.append(remark)
    return list(possible.values())


def _set_tempo(score: Score, events: list[tuple[float, bytes]]) -> None:
    ticks_at: dict[float, float] = {}
    marks = [(start, int.from_bytes(data)) for start, data in events if len(data) == 3]
    for (start, microseconds), (end, _) in pairwise([*marks, (score.end, 0)]):
        if microseconds and end > start:
            tempo = round(60e6 / microseconds, 2)
            ticks_at[tempo] = ticks_at.get(tempo, 0) + end - start
    set_tempo(score, ticks_at)


def _set_bars(score: Score, events: list[tuple[float, bytes]]) -> None:
    stated = {round(at): (d[0], 2 ** d[1]) for at, d in events if len(d) > 1 and d[0] and d[1] < 7}
    meters = [(at, m) for at, m in sorted(({0: (4, 4)} | stated).items()) if at < score.end]
    if len(meters) > 1:
        (_, (count, unit)), (upbeat, (next_count, next_unit)) = meters[:2]
        if upbeat <= BAR * count // unit and upbeat < (full := BAR * next_count // next_unit):
            score.delay(full - upbeat)
            score.pickup = True
            meters = [(at + full - upbeat, meter) for at, meter in meters[1:]]
    ticks_in: Counter[tuple[int, int]] = Counter()
    for (start, meter), (end, _) in pairwise([*meters, (score.end, (4, 4))]):
        if meter == (1, 4) and end - start > 4 * BAR:  # a click track, which marks no bars
            meter, score.barred = (4, 4), False
        bar = BAR * meter[0] / meter[1]
        ticks_in[meter] += round(end - start if end < score.end else -((start - end) // bar) * bar)
    set_meter(score, ticks_in)
