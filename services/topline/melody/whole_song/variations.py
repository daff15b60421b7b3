"""Augmentation: other songs that the same writer might have written."""

import numpy as np
from msgspec.structs import replace

from topline.melody.whole_song.memory import degree, stepped
from topline.melody.whole_song.sheet import NO_ROOT, Sheet
from topline.music.song import MAX_BARS, ChordSpan, Note, Song

# Turned songs are marked as a dialect of their own: they teach contour and return, while the
# network keeps what is true of real songs' scale degrees apart.
TURNS = MIRRORED, SHIFTED_UP, SHIFTED_DOWN = 5, 6, 7


def rearranged(song: Song, rng: np.random.Generator) -> Song:
    """The song without some of its sections, so that later takes are heard as first ones."""
    spans = [span for span in song.spans() if rng.random() < 0.7]
    sections, chords, melody, time = [], [], [], 0
    for section, start, end in spans:
        move = time - start
        sections.append(section)
        melody += [replace(n, start=n.start + move) for n in song.melody if start <= n.start < end]
        for span in song.chords:
            first, last = max(span.start, start), min(span.end, end)
            if first < last:
                chords.append(ChordSpan(span.symbol, first + move, last - first))
        time += end - start
    return replace(song, sections=sections, chords=chords, melody=melody) if melody else song


def doubled(song: Song) -> Song:
    """The same sound, written in notes twice as long at twice the tempo."""
    if song.tempo > 75 or 2 * song.bars > MAX_BARS:
        return song
    return replace(
        song,
        tempo=2 * song.tempo,
        sections=[replace(section, bars=2 * section.bars) for section in song.sections],
        chords=[ChordSpan(span.symbol, 2 * span.start, 2 * span.duration) for span in song.chords],
        melody=[Note(note.pitch, 2 * note.start, 2 * note.duration) for note in song.melody],
    )


def turn(sheet: Sheet, dialect: int) -> None:
    """Mirror melody and chords about D, or move them by a third, within the scale."""
    pitches = np.arange(144)
    if dialect == MIRRORED:
        moved = 148 - pitches
        roots = (moved - 7) % 12  # a mirrored triad hangs from its fifth
    else:
        steps = 2 if dialect == SHIFTED_UP else -2
        moved = np.array([stepped(p, steps) + p - stepped(0, degree(p)) for p in range(144)])
        roots = moved % 12
    slots = sheet.slots
    slots["given_pitch"] = moved[slots["given_pitch"]]
    for name in ("root", "bass"):
        slots[name] = np.append(roots[:12], NO_ROOT)[slots[name]]
    slots["tones"] = np.bitwise_or.reduce(
        (slots["tones"][:, None] >> pitches[:12] & 1) << moved[:12] % 12, axis=1
    )
    sheet.setting["dialect"] = dialect
