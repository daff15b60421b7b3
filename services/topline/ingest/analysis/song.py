"""From what a file says to a whole song. Its `origin` records what was inferred, and how surely."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from topline.errors import InputError
from topline.ingest.analysis.barlines import bar_count, beat_ticks, late_beats, put_on_grid
from topline.ingest.analysis.chords import heard_chords
from topline.ingest.analysis.keys import find_keys
from topline.ingest.analysis.lead_sheet import LeadSheet
from topline.ingest.analysis.melody import Melody
from topline.ingest.analysis.sections import find_sections
from topline.ingest.analysis.tracks import take_melody
from topline.ingest.score import (
    END,
    WRITTEN_VELOCITY,
    Harmony,
    Notes,
    Score,
    Signature,
    later,
)
from topline.intake.text import as_title
from topline.music.chord import Chord, chord_symbol
from topline.music.key import Key
from topline.music.song import (
    BEAT,
    FASTEST,
    MAX_NOTES,
    SLOWEST,
    ChordSpan,
    Note,
    Song,
    merged_chords,
)

_USUAL_TEMPO = 120


def song_of(score: Score, melody_tracks: Sequence[int] = (), shift: float | None = None) -> Song:
    """`melody_tracks` count from 0, and `shift` is in ticks; both are a user's corrections."""
    if not (score.tracks or any(chord for _, chord in score.harmonies) or score.by_topline):
        drums = any("drum" in remark for remark in score.remarks)
        cause = "it holds only drums" if drums else "it holds no notes"
        raise InputError("file", f"{cause}; export it with its melody")
    names = [track.name for track in score.tracks]
    put_on_grid(score, shift)
    melody = take_melody(score, melody_tracks)
    if len(melody.line) > MAX_NOTES:
        raise InputError("file", f"its melody has more than the limit of {MAX_NOTES:,} notes")
    inferred = {"melody": melody.sureness}
    if not score.harmonies and not score.by_topline:
        inferred["chords"] = _hear_chords(score, melody)
    score.harmonies = [Harmony(*h) for h in sorted(_changes(score).items())]
    late = late_beats(score)
    if late and not score.barred:
        score.delay(late)
        melody = melody._replace(line=later(melody.line, late), backing=later(melody.backing, late))
        late = 0
    bars = bar_count(score, melody.line)
    line = melody.line.copy()
    line[:, END] = np.minimum(line[:, END], bars * score.bar_ticks)
    sheet = LeadSheet(
        line if len(line) else _roots(score), score.harmonies, melody.backing, score.bar_ticks, bars
    )
    score.signatures = _telling_signatures(score)
    keys, sureness = find_keys(sheet, score.signatures)
    if not score.signatures or any(s.minor is None for s in score.signatures):
        inferred["key"] = sureness
    sections, inferred["sections"] = find_sections(sheet, keys, score)
    firsts = np.cumsum([0, *(section.bars for section in sections)]).tolist()
    section_keys = [max(dict.fromkeys(keys[a:b]), key=keys[a:b].count) for a, b in pairwise(firsts)]
    home = section_keys[0]

    origin: dict[str, Any] = {
        "source": score.source,
        "inferred": {what: round(p, 2) for what, p in inferred.items() if p is not None},
        "tracks": names,
        "melody_tracks": [index + 1 for index in melody.tracks],
    }
    if late and shift is None:
        score.remarks.append(
            "its chords change beside the barlines; if those are wrong, give it the label "
            f'"shift": {late / BEAT:g}'
        )
    optional = {
        "rule_labelled": ["parts"] * (inferred["sections"] is not None),
        "assumed": ["tempo"] * (score.tempo is None),
        "doubtful": ["meter"] * (not score.steady_meter or bool(late and shift is None)),
        "moved_ticks": round(score.delayed, 2),
        "remarks": score.remarks,
    }
    return Song(
        title=as_title(score.title),
        key=str(home),
        tempo=_tempo(score),
        meter=score.meter,
        sections=[
            replace(section, key=None if key == home else str(key))
            for section, key in zip(sections, section_keys, strict=True)
        ],
        chords=_spans(score, np.repeat(np.arange(len(sections)), np.diff(firsts)), section_keys),
        melody=[Note(p, start, end - start) for start, end, p, _ in line.astype(int).tolist()],
        origin=origin | {name: value for name, value in optional.items() if value},
    )


def _roots(score: Score) -> Notes:
    """A chord chart's roots stand in for its melody while its key and sections are found."""
    roots = [
        (at, at + BEAT, 60 + chord.root, WRITTEN_VELOCITY) for at, chord in score.harmonies if chord
    ]
    return np.array(roots or [(0, BEAT, 60, WRITTEN_VELOCITY)], float)


def _hear_chords(score: Score, melody: Melody) -> float | None:
    if len(melody.backing) < 0.2 * len(melody.line):
        score.remarks.append("it has no accompaniment, and so no chords")
        return None
    beats = bar_count(score, melody.line) * score.bar_ticks // beat_ticks(score)
    score.harmonies, sureness = heard_chords(melody.line, melody.backing, beat_ticks(score), beats)
    return sureness


def _changes(score: Score) -> dict[int, Chord | None]:
    step = 2 if score.played else 1
    return {max(round(start / step) * step, 0): chord for start, chord in score.harmonies}


def _telling_signatures(score: Score) -> list[Signature]:
    """None where the file has only C major, which programs write when they know no better."""
    if score.by_topline:
        return [s._replace(minor=bool(s.minor)) for s in score.signatures]
    # Past seven sharps or flats, a signature is that of a simpler key.
    usual = [
        s if abs(s.sharps) <= 7 else s._replace(sharps=Key.on(7 * s.sharps % 12, False).sharps)
        for s in score.signatures
    ]
    return usual if any(s.sharps or s.minor for s in usual) else []


def _tempo(score: Score) -> float:
    tempo = score.tempo or _USUAL_TEMPO
    if not SLOWEST <= tempo <= FASTEST:
        score.remarks.append(f"its tempo of {tempo:g} was brought within {SLOWEST} to {FASTEST}")
        tempo = FASTEST if tempo > FASTEST else SLOWEST
    return int(tempo) if tempo == int(tempo) else tempo


def _spans(score: Score, section_of: NDArray[np.int_], keys: list[Key]) -> list[ChordSpan]:
    end = len(section_of) * score.bar_ticks
    changes = [(round(start), chord) for start, chord in score.harmonies if start < end]
    return merged_chords(
        ChordSpan(
            chord_symbol(chord, keys[section_of[start // score.bar_ticks]]), start, after - start
        )
        for (start, chord), (after, _) in pairwise([*changes, (end, None)])
        if chord
    )
