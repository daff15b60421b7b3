"""The whole arrangement, with the melody on top."""

from topline.music.arrange.bass import play_bass
from topline.music.arrange.drums import play_drums
from topline.music.arrange.keys import LONG_NOTE, play_keys
from topline.music.arrange.plan import Bar, ending, plan_bars, plan_harmony
from topline.music.arrange.rhythm import beats
from topline.music.arrange.styles import style_named
from topline.music.arrange.track import PlayedNote, Track
from topline.music.song import Song


def arrange(song: Song) -> list[Track]:
    """The melody as written, then those of Keys, Bass and Drums that have anything to play."""
    style = style_named(song.style)
    bars, stop = plan_bars(song, style), ending(song)
    harmony = plan_harmony(song, bars, stop)
    band = (
        Track("Keys", style.keys, False, play_keys(song, harmony)),
        Track("Bass", style.bass, False, play_bass(song, harmony)),
        Track("Drums", 0, True, play_drums(song, style, bars, stop)),
    )
    melody = Track("Melody", style.melody, False, _sing(song, bars))
    return [melody, *(track for track in band if track.notes)]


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
