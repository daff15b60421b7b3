"""The whole arrangement, with the melody on top."""

from topline.music.arrange.bass import play_bass
from topline.music.arrange.drums import play_drums
from topline.music.arrange.keys import LONG_NOTE, play_keys
from topline.music.arrange.plan import Bar, ending, plan_bars, plan_harmony
from topline.music.arrange.rhythm import beats
from topline.music.arrange.stored import outside, performed, unarranged_bars
from topline.music.arrange.styles import COUNTER_PROGRAM, LEARNED, parse_style, style_named
from topline.music.arrange.track import PlayedNote, Track
from topline.music.song import Song

_LEVELS = {"Bass": 0, "Keys": -12, "Counter": -6}  # of stored tracks: velocity, from the bar's


def arrange(song: Song) -> list[Track]:
    """The melody as written, then those of Keys, Bass, Counter and Drums that have notes."""
    style = style_named(song.style)
    bars, stop = plan_bars(song, style), ending(song)
    harmony = plan_harmony(song, bars, stop)
    stored: dict[str, list[PlayedNote]] = {name: [] for name in _LEVELS}
    if song.band and parse_style(song.style) == LEARNED:
        # The groove is left the last chord, and the bars that the stored tracks do not fit.
        changed = unarranged_bars(song)
        harmony = [h for h in harmony if h.held or h.start // song.bar_ticks in changed]
        for (name, level), notes in zip(_LEVELS.items(), song.band.tracks, strict=True):
            stored[name] = performed(song, bars, outside(song, changed, notes, stop), level)
    band = (
        Track("Keys", style.keys, False, _in_order(stored["Keys"] + play_keys(song, harmony))),
        Track("Bass", style.bass, False, _in_order(stored["Bass"] + play_bass(song, harmony))),
        Track("Counter", COUNTER_PROGRAM, False, stored["Counter"]),
        Track("Drums", 0, True, play_drums(song, style, bars, stop)),
    )
    melody = Track("Melody", style.melody, False, _sing(song, bars))
    return [melody, *(track for track in band if track.notes)]


def _in_order(notes: list[PlayedNote]) -> list[PlayedNote]:
    return sorted(notes, key=lambda note: note.start)


def _sing(song: Song, bars: list[Bar]) -> list[PlayedNote]:
    """Follow the band's dynamics at half their depth, leaning on beats and on long notes."""
    length = song.bar_ticks
    stress = {beat.start: 3 for beat in beats(song.meter)} | {0: 6}
    notes = []
    for note in song.melody:
        number, at = divmod(note.start, length)
        accent = 6 if note.duration >= LONG_NOTE else stress.get(at, 0)
        velocity = 56 + bars[number].velocity // 2 + accent
        notes.append(PlayedNote(note.pitch, note.start, note.duration, velocity))
    return notes
