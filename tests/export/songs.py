"""Small songs, typed or random, for the tests of arranging and export."""

import random
from itertools import cycle, pairwise

from msgspec.structs import replace

from topline.music.chord import QUALITIES
from topline.music.form import parse_form
from topline.music.song import PARTS, ChordSpan, Note, Section, Song

METERS = ["4/4", "2/4", "2/2", "3/4", "6/8", "12/8", "5/4", "7/8", "3/8", "6/4", "7/16", "1/16"]
EVERY_METER = [f"{count}/{unit}" for count in range(1, 17) for unit in (2, 4, 8, 16)]
_ROOTS = ["C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"]


def pop_song(form="intro:2 verse:4 pre-chorus:4 chorus:4 outro:2", chords="C G Am F", **fields):
    """A chord a bar, and a tune in quarters through the sung sections."""
    song = Song(**{"key": "C major", "tempo": 120, "sections": parse_form(form)} | fields)
    bar, tune = song.bar_ticks, cycle([72, 74, 76, 72, 71, 74, 67, 71, 69, 72, 76, 74])
    starts = range(0, song.ticks, bar)
    spans = [ChordSpan(name, at, bar) for at, name in zip(starts, cycle(chords.split()))]
    melody = [
        Note(next(tune), at, min(24, end - at))
        for section, start, end in song.spans()
        if section.sung
        for at in range(start, end, 24)
    ]
    return replace(song, chords=spans, melody=fields.get("melody", melody))


def random_song(seed, meter="4/4", grid=6, style="pop"):
    """Any chords, with gaps and slash basses, and any notes, changing anywhere on the grid."""
    rng = random.Random(seed)
    sections = [
        Section(rng.choice(PARTS), "A", rng.randint(1, 3), rng.choice([None, None, "Eb minor"]))
        for _ in range(rng.randint(1, 4))
    ]
    song = Song(key=f"{rng.choice(_ROOTS)} major", tempo=100, meter=meter, sections=sections)

    def spans(mean):
        inner = [at for at in range(grid, song.ticks, grid) if rng.random() < grid / mean]
        edges = pairwise([0, *inner, song.ticks])
        return [(start, end - start) for start, end in edges if rng.random() < 0.85]

    def symbol():
        slash = f"/{rng.choice(_ROOTS)}" if rng.random() < 0.2 else ""
        return rng.choice(_ROOTS) + rng.choice(list(QUALITIES)) + slash

    low = rng.randint(40, 72)
    melody = [Note(low + rng.randrange(15), *span) for span in spans(18)]
    chords = [ChordSpan(symbol(), *span) for span in spans(60)]
    return replace(song, melody=melody, chords=chords, style=style)


def triples(notes):
    return [(note.pitch, note.start, note.duration) for note in notes]
