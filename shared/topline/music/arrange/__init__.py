"""A band for a song: voice-led keys, bass and drums that follow its parts."""

from topline.music.arrange.band import arrange
from topline.music.arrange.styles import STYLES, parse_style
from topline.music.arrange.track import PlayedNote, Track

__all__ = ["STYLES", "PlayedNote", "Track", "arrange", "parse_style"]
