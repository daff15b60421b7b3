"""How well melody, key, chords and sections are found in POP909's test songs.

Every song goes in as a MIDI file with no track names, key signatures or chord track, and is scored
on the song that comes out. `python -m benchmarks.analysis validation` scores the validation songs.
"""

import os
import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import mir_eval
import numpy as np
import symusic

from benchmarks.report import Figure
from topline.ingest.files import song_from_bytes
from topline.ingest.readers.midi import read_midi
from topline.ingest.score import PITCH, START
from topline.ingest.training.pop909 import UNNAMED, Pop909Song, section_starts, songs_in
from topline.music.chord import QUALITIES, Chord, parse_chord
from topline.music.corpus import Split
from topline.music.key import Key, parse_key
from topline.music.pitch import name_of, spell
from topline.music.song import BAR, BEAT, Song

_DEGREES = ("1", "b2", "2", "b3", "3", "4", "b5", "5", "#5", "6", "b7", "7")


def run(split: Split = "test") -> Iterator[Figure]:
    songs = list(songs_in(data_folder(), split))
    yield from melody(songs)
    found = [song_from_bytes(stripped(song.corrected_file, [0]), "") for song in songs]
    yield from keys(songs, found)
    yield from chords(songs, found)
    yield from sections(songs, found)


def data_folder() -> Path:
    return Path(os.environ.get("DATA") or Path(__file__).parents[2] / "shared" / "data")


def stripped(source: Path, order: Sequence[int], merge: bool = False, flat: bool = False) -> bytes:
    score: Any = symusic.Score.from_midi(source.read_bytes())
    tracks = [symusic.Track(notes=score.tracks[index].notes) for index in order]
    if merge:
        tracks = [symusic.Track(notes=[note for track in tracks for note in track.notes])]
    for note in tracks[0].notes if flat else ():
        note.velocity = 80
    score.tracks, score.key_signatures = tracks, []
    return bytes(score.dumps_midi())


def melody(songs: list[Pop909Song]) -> Iterator[Figure]:
    picked, chance = [], random.Random(0)
    wrong, notes = {False: 0, True: 0}, 0
    for song in songs:
        original = read_midi(song.original_file.read_bytes())
        names = [track.name for track in original.tracks]
        order = chance.sample(range(len(names)), len(names))
        found = song_from_bytes(stripped(song.original_file, order), "")
        picked.append(names[order[found.origin["melody_tracks"][0] - 1]] == "MELODY")
        sung = original.tracks[names.index("MELODY")].notes
        notes += sum(len(track.notes) for track in original.tracks)
        for flat in wrong:
            found = song_from_bytes(stripped(song.original_file, order, True, flat), "")
            lag = found.origin.get("moved_ticks", 0) - original.delayed
            line = np.array([(note.start - lag, note.pitch) for note in found.melody])
            # A note may have been rounded by up to half of a triplet eighth.
            same = (line[:, 1:] == sung[:, PITCH]) & (abs(line[:, :1] - sung[:, START]) <= 4)
            matched = min(same.any(0).sum(), same.any(1).sum())
            wrong[flat] += len(line) + len(sung) - 2 * matched
    yield Figure(f"Melody track, of {len(songs)} songs", 100 * np.mean(picked), "%", at_least=99)
    yield Figure("Melody notes in a merged part", 100 - 100 * wrong[False] / notes, "%", 95)
    yield Figure("  with every velocity made equal", 100 - 100 * wrong[True] / notes, "%")


def keys(songs: list[Pop909Song], found: list[Song]) -> Iterator[Figure]:
    opening, signature, by_beat = [], [], []
    for song, result in zip(songs, found, strict=True):
        stated = song.corrected.signatures
        right = [Key.on(Key(s.sharps, bool(s.minor)).tonic, bool(s.minor)) for s in stated]
        opening.append(parse_key(result.key) == right[0])
        signature.append(parse_key(result.key).shift == right[0].shift)
        for section, start, end in result.spans():
            ticks = np.arange(start, end, BEAT) - result.origin.get("moved_ticks", 0)
            places = np.searchsorted([s.start for s in stated[1:]], ticks, "right")
            by_beat += [right[place] == result.key_of(section) for place in places]
    yield Figure("Key and mode in which a song opens", 100 * np.mean(opening), "%", at_least=95)
    yield Figure("  its signature, whatever the mode", 100 * fmean(signature), "%")
    yield Figure("  key and mode by beat, through key changes", 100 * np.mean(by_beat), "%")


def chords(songs: list[Pop909Song], found: list[Song]) -> Iterator[Figure]:
    reference, estimate = [], []
    for song, result in zip(songs, found, strict=True):
        for beat, chord in enumerate(song.chords_by_beat()):
            tick = (beat + 0.5) * BEAT + result.origin.get("moved_ticks", 0)
            span = next((span for span in result.chords if span.start <= tick < span.end), None)
            reference.append(_harte(chord))
            estimate.append(_harte(parse_chord(span.symbol) if span else None))
    for name, compare, goal in (
        ("Chord root, by beat", mir_eval.chord.root, 90),
        ("Chord root, quality and bass, by beat", mir_eval.chord.tetrads_inv, 83),
    ):
        verdicts = compare(reference, estimate)
        yield Figure(name, 100 * verdicts[verdicts >= 0].mean(), "%", at_least=goal)
    yield Figure("  beats whose label is no triad or seventh", 100 * np.mean(verdicts < 0), "%")


def _harte(chord: Chord | None) -> str:
    if chord is None or chord == UNNAMED:
        return "X" if chord else "N"
    degrees = ",".join(_DEGREES[step % 12] for step in QUALITIES[chord.quality])
    return (
        f"{name_of(spell(chord.root, -3))}:({degrees})/{_DEGREES[(chord.bass - chord.root) % 12]}"
    )


def sections(songs: list[Pop909Song], found: list[Song]) -> Iterator[Figure]:
    between, from_piano, from_band = [], [], []
    for song, result in zip(songs, found, strict=True):
        first, second = (section_starts(song.lead_sheet(labels)) for labels in (1, 2))
        between.append(_f_score(first, second))
        heard = section_starts(result) - result.origin.get("moved_ticks", 0)
        from_piano += [_f_score(song.alignment.on_piano(right), heard) for right in (first, second)]
        heard = section_starts(song_from_bytes(_unmarked(song.lead_sheet()), ""))
        from_band += [_f_score(right, heard) for right in (first, second)]
    goal = 0.9 * fmean(between)
    yield Figure("Section boundaries: one label set against the other", fmean(between), "F")
    yield Figure("  found in the merged piano part", fmean(from_piano), "F", round(goal, 3))
    yield Figure("  found in the melody over block chords", fmean(from_band), "F", round(goal, 3))


def _unmarked(song: Song) -> bytes:
    """The lead sheet as two nameless tracks. An arrangement would give its sections away."""
    score: Any = symusic.Score(BEAT)
    held = [(span, parse_chord(span.symbol)) for span in song.chords]
    score.tracks = [
        symusic.Track(notes=[symusic.Note(n.start, n.duration, n.pitch, 80) for n in song.melody]),
        symusic.Track(
            notes=[
                symusic.Note(span.start, span.duration, pitch, 80)
                for span, chord in held
                for pitch in (36 + chord.bass, *(48 + tone for tone in chord.tones))
            ]
        ),
    ]
    return bytes(score.dumps_midi())


def _f_score(reference: np.ndarray, estimate: np.ndarray) -> float:
    """Matched one to one within a bar. The song's start and end do not count."""
    hits = len(mir_eval.util.match_events(reference, estimate, BAR))
    return 2 * hits / (len(reference) + len(estimate))


if __name__ == "__main__":
    print(*run("validation" if "validation" in sys.argv else "test"), sep="\n")
