"""A picture of the melody in rows of bars, under its sections and chord symbols."""

import io
from bisect import bisect_right
from functools import cache, lru_cache
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from topline.export.installed import text_font
from topline.export.text import chord_changes, printable, section_name
from topline.music.arrange.rhythm import beats
from topline.music.pitch import pitch_name
from topline.music.song import Part, Song

_ROW_BARS = 16
# Pixels.
_LEFT, _WIDTH, _RIGHT, _TITLE, _LINE, _GAP, _TALLEST = 44, 1536, 20, 52, 19, 14, 180
_TEXT, _TIGHT_TEXT, _PITCH_TEXT, _TITLE_TEXT = 13, 9, 11, 22
_INK, _FAINT = "#1f2430", "#6b7280"
_BARLINE, _BEAT_LINE, _BLACK_KEY = "#aab0bb", "#e6e8ec", "#f4f5f7"
_COLOURS: dict[Part, str] = {
    "intro": "#6b7280",
    "verse": "#2563b0",
    "pre-chorus": "#0f7f72",
    "chorus": "#c8402a",
    "bridge": "#7c4bb8",
    "interlude": "#8a6d1f",
    "outro": "#6b7280",
}


class _Row(NamedTuple):
    start: int  # ticks
    end: int
    top: int  # pixels


def song_to_png(song: Song) -> bytes:
    page = _Page(song)
    page.draw_title()
    for row in page.rows:
        page.draw_grid(row)
    page.draw_sections()
    page.draw_chords()
    page.draw_melody()
    file, info = io.BytesIO(), PngInfo()
    info.add_itxt("Title", printable(song.title))
    page.image.save(file, "PNG", pnginfo=info, compress_level=3)
    return file.getvalue()


def _row_starts(song: Song) -> list[int]:
    """The bars at which rows begin. A section that fits in a row is not split."""
    starts, bar = [0], 0
    for section in song.sections:
        end = bar + section.bars
        if bar > starts[-1] and end - starts[-1] > _ROW_BARS >= section.bars:
            starts.append(bar)
        starts += range(starts[-1] + _ROW_BARS, end, _ROW_BARS)
        bar = end
    return starts


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(text_font(), size)


@lru_cache(maxsize=1024)
def _lettering(text: str, size: int) -> Image.Image:
    """Text as a mask, without the signs that the font would draw as empty boxes."""
    font = _font(size)
    box = bytes(font.getmask("\uffff"))
    text = "".join(sign for sign in text if sign.isascii() or bytes(font.getmask(sign)) != box)
    mask = Image.new("L", (min(_WIDTH, round(font.getlength(text)) + 1), size * 4 // 3))
    ImageDraw.Draw(mask).text((0, 0), text, 255, font)
    return mask


class _Page:
    def __init__(self, song: Song) -> None:
        self.song, self.bar = song, song.bar_ticks
        pitches = [note.pitch for note in song.melody] or [66]
        spare = max(1, (14 - max(pitches) + min(pitches)) // 2)
        self.pitches = range(max(pitches) + spare, min(pitches) - spare - 1, -1)
        self.lane = min(8, _TALLEST // len(self.pitches))  # pixels to a semitone
        self.depth = 2 * _LINE + self.lane * len(self.pitches)
        self.scale = _WIDTH / (self.bar * min(_ROW_BARS, max(4, song.bars)))  # pixels to a tick
        edges = [bar * self.bar for bar in (*_row_starts(song), song.bars)]
        self.rows = [
            _Row(start, edges[i + 1], _TITLE + i * (self.depth + _GAP))
            for i, start in enumerate(edges[:-1])
        ]
        size = (_LEFT + _WIDTH + _RIGHT, self.rows[-1].top + self.depth + _GAP)
        self.image = Image.new("RGB", size, "white")
        self.pen = ImageDraw.Draw(self.image)

    def _x(self, row: _Row, tick: int) -> int:
        return _LEFT + round((tick - row.start) * self.scale)

    def _y(self, row: _Row, pitch: int) -> int:
        return row.top + 2 * _LINE + self.lane * (self.pitches.start - pitch)

    def _pieces(self, start: int, end: int) -> list[tuple[_Row, int, int]]:
        """The rows that a span of ticks crosses, with its left and right edge in each."""
        first, last = (bisect_right(self.rows, t, key=lambda r: r.start) for t in (start, end - 1))
        return [
            (row, self._x(row, max(start, row.start)), self._x(row, min(end, row.end)))
            for row in self.rows[first - 1 : last]
        ]

    def _write(self, text: str, x: int, y: int, colour: str, room: int, size: int = _TEXT) -> int:
        """Write text, smaller or cut short if `room` demands it, and return where it ends."""
        mask = _lettering(text, size)
        if mask.width > room and size == _TEXT:
            mask, y = _lettering(text, _TIGHT_TEXT), y + 3
        mask = mask.crop((0, 0, max(0, min(mask.width, room)), mask.height))
        self.pen.bitmap((x, y), mask, colour)
        return x + mask.width

    def draw_title(self) -> None:
        song, title = self.song, printable(self.song.title)
        minutes, seconds = divmod(round(song.seconds), 60)
        facts = f"{song.key} · {song.meter} · ♩ = {song.tempo:g} · {minutes}:{seconds:02}"
        x = self._write(title, _LEFT, 12, _INK, _WIDTH - 320, _TITLE_TEXT) + 16 if title else _LEFT
        self._write(facts, x, 20, _FAINT, 300)

    def draw_grid(self, row: _Row) -> None:
        right, top, bottom = self._x(row, row.end), row.top + 2 * _LINE, row.top + self.depth
        self._write(str(row.start // self.bar + 1), 12, row.top + 2, _FAINT, _LEFT)
        for pitch in self.pitches:
            y = self._y(row, pitch)
            if pitch % 12 in (1, 3, 6, 8, 10):
                self.pen.rectangle((_LEFT, y, right, y + self.lane - 1), _BLACK_KEY)
            elif pitch % 12 == 0:
                self._write(
                    pitch_name(pitch), 20, y + self.lane // 2 - 6, _FAINT, _LEFT, _PITCH_TEXT
                )
        for bar in range(row.start, row.end, self.bar):
            for beat in beats(self.song.meter):
                x = self._x(row, bar + beat.start)
                self.pen.line((x, top, x, bottom), _BEAT_LINE if beat.start else _BARLINE)
        self.pen.rectangle((_LEFT, top, right, bottom), outline=_BARLINE)

    def draw_sections(self) -> None:
        for section, start, end in self.song.spans():
            name = section_name(section) + (f" · {section.key}" if section.key else "")
            for row, left, right in self._pieces(start, end):
                band = (left, row.top, right - 2, row.top + _LINE - 1)
                self.pen.rectangle(band, _COLOURS[section.part])
                self._write(name, left + 5, row.top + 2, "white", right - left - 8)

    def draw_chords(self) -> None:
        changes = [*chord_changes(self.song), (self.song.ticks, None)]
        for i, (start, symbol) in enumerate(changes[:-1]):
            for row, left, right in self._pieces(start, changes[i + 1][0]):
                y = row.top + _LINE
                self.pen.line((left, y + 4, left, y + _LINE), _BARLINE)
                self._write(symbol or "N.C.", left + 2, y + 2, _INK, right - left - 2)

    def draw_melody(self) -> None:
        parts = [section.part for section in self.song.sections for _ in range(section.bars)]
        for note in self.song.melody:
            colour = _COLOURS[parts[note.start // self.bar]]
            for row, left, right in self._pieces(note.start, note.end):
                y = self._y(row, note.pitch)
                self.pen.rectangle((left, y, max(left, right - 2), y + self.lane - 1), colour)
