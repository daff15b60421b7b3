"""What each of a file's tracks is for: melody, spelled chords or backing."""

import re
from collections.abc import Sequence

import numpy as np

from topline.errors import InputError, counted
from topline.ingest.analysis.chords import spelled_chords
from topline.ingest.analysis.grid import written_ends
from topline.ingest.analysis.melody import Melody, find_melody
from topline.ingest.score import END, NO_NOTES, START, Score, in_order

_CHORD_TRACK = re.compile(r"chord|akkord|accords?\b|和弦|コード|аккорд", re.IGNORECASE)


def take_melody(score: Score, chosen: Sequence[int]) -> Melody:
    """Also reads a chord track, which is then neither melody nor backing."""
    if missing := [index + 1 for index in chosen if not 0 <= index < len(score.tracks)]:
        raise InputError(
            "melody_tracks", f"there is no track {missing[0]}; choose from 1 to {len(score.tracks)}"
        )
    kept = list(range(len(score.tracks)))
    for index, track in enumerate(score.tracks):
        spells = _CHORD_TRACK.search(track.name) and len(kept) > 1 and index not in chosen
        if spells and (harmonies := spelled_chords(track.notes)):
            score.harmonies = score.harmonies or harmonies
            kept.remove(index)
    tracks = [score.tracks[index] for index in kept]
    if score.by_topline and not chosen:  # its melody may be empty, or have notes that overlap
        sung = [i for i in kept if score.source != "midi" or score.tracks[i].name == "Melody"]
        line = in_order(np.vstack([NO_NOTES, *(score.tracks[index].notes for index in sung)]))
        return Melody(line, NO_NOTES, sung, None)
    if not tracks:
        score.remarks.append("it has chords and no melody")
        return Melody(NO_NOTES, NO_NOTES, [], None)
    melody = find_melody(tracks, [kept.index(index) for index in chosen], score.source != "midi")
    line = melody.line.copy()
    if score.source == "midi":
        line[:, END] = written_ends(line)
    else:
        line[:-1, END] = np.minimum(line[:-1, END], line[1:, START])
    if others := sum(len(track.notes) for track in tracks) - len(line):
        score.remarks.append(f"{counted(others, 'note')} outside the melody taken as accompaniment")
    return melody._replace(line=line, tracks=[kept[index] for index in melody.tracks])
