"""Finishing touches that a model of sixteenths within a bar cannot make."""

from itertools import pairwise

from msgspec.structs import replace

from topline.melody.brief import Brief
from topline.melody.sixteenths import Written
from topline.music.chord import parse_chord
from topline.music.pitch import PIANO
from topline.music.song import BAR, BEAT, SIXTEENTH, Note


def notes_of(words: Written, brief: Brief) -> list[Note]:
    """A word of one bar means "at least a bar". In a joined-up melody it rings on to the next."""
    notes = [Note(pitch, start * SIXTEENTH, length * SIXTEENTH) for start, pitch, length in words]
    if held := [place for place, note in enumerate(notes) if note.duration == BAR]:
        joined = sum(a.start + a.duration == b.start for a, b in pairwise(notes)) > 0.8 * len(words)
        for place in held:
            room = _room(notes, place, brief)
            ticks = (
                min(room, 3 * BAR) if joined else BAR + min((room - BAR) // BEAT * SIXTEENTH, BEAT)
            )
            notes[place] = replace(notes[place], duration=ticks)
    return notes


def resolved(notes: list[Note], brief: Brief) -> list[Note]:
    """If the song's last note is ours, bring it to rest on a tone of the tonic chord."""
    song = brief.song
    if not notes or brief.careful or (song.melody and song.melody[-1].start > notes[-1].start):
        return notes
    last = notes[-1]
    room = _room(notes, len(notes) - 1, brief)
    duration = last.duration if last.duration >= BEAT else min(room, 3 * BEAT)
    key = next(song.key_of(s) for s, _, end in song.spans() if last.start < end)
    heard = last.start + duration // 2
    under = next((parse_chord(c.symbol).tones for c in song.chords if c.start <= heard < c.end), ())
    restful = [tone for tone in key.triad if tone in under] or [key.tonic]
    if last.pitch % 12 == key.tonic:  # songs often land there ahead of their last chord
        restful = [key.tonic]
    low, high = brief.range or PIANO
    options = [pitch for pitch in range(low, high + 1) if pitch % 12 in restful] or [last.pitch]
    pitch = min(options, key=lambda p: abs(p - last.pitch) - 4.5 * (p % 12 == key.tonic))
    return [*notes[:-1], Note(pitch, last.start, duration)]


def _room(notes: list[Note], place: int, brief: Brief) -> int:
    """Ticks from a note's start to the next note, or to the end of what may be written."""
    start = notes[place].start
    end = next(end for _, end in brief.free if start < end * SIXTEENTH) * SIXTEENTH
    return min([end, *(note.start for note in notes[place + 1 : place + 2])]) - start
