"""A band for a song: voice-led keys, bass and drums that follow its parts, or its own tracks."""

from topline.music.arrange.band import arrange
from topline.music.arrange.styles import LEARNED, STYLES, parse_style
from topline.music.arrange.track import PlayedNote, Track

__all__ = ["LEARNED", "STYLES", "PlayedNote", "Track", "arrange", "parse_style"]
