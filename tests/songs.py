"""Small songs for tests, written here and not taken from any corpus."""

from topline.music.form import parse_form
from topline.music.key import parse_key
from topline.music.progression import chord_spans, parse_progression, repeated
from topline.music.song import Note, Song

TUNE = (64, 67, 69, 67, 64, 62, 60, 62, 65, 69, 72, 71, 67, 64, 62, 60)


def song_of(form="verse:4", chords="C Am F G", pitches=TUNE, key="C major", **fields):
    """The pitches are sung as quarter notes from the first bar on."""
    sections = parse_form(form)
    bars = repeated(parse_progression(chords), sum(s.bars for s in sections)) if chords else []
    return Song(
        key=key,
        tempo=96,
        sections=sections,
        chords=chord_spans(bars, parse_key(key)),
        melody=[Note(pitch, 24 * beat, 24) for beat, pitch in enumerate(pitches)],
        **fields,
    )
