"""Lead sheets in MusicXML 4.0: the melody on one staff, under its chord symbols."""

from topline.export.musicxml.sheet import song_to_musicxml

__all__ = ["song_to_musicxml"]
