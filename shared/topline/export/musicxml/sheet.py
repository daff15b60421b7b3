"""The page: title, clef, signatures, tempo, rehearsal marks and barlines round each bar's notes."""

from collections import defaultdict
from collections.abc import Iterator
from html import escape
from statistics import median

from topline.export.musicxml.harmony import harmony
from topline.export.musicxml.notes import Accidentals, Written, note_element, voices_by_bar
from topline.export.musicxml.values import values
from topline.export.text import chord_changes, printable, section_name
from topline.music.arrange.rhythm import beats
from topline.music.key import Key
from topline.music.song import BEAT, Song, parse_meter

_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<score-partwise version="4.0">
<work><work-title>{title}</work-title></work>
<identification><encoding><software>Topline</software></encoding></identification>
<part-list><score-part id="P1"><part-name print-object="no">Melody</part-name></score-part>\
</part-list>
<part id="P1">"""

Symbols = list[tuple[int, str | None]]  # by ticks from the barline


def song_to_musicxml(song: Song) -> bytes:
    head = _HEAD.format(title=escape(printable(song.title)))
    return "\n".join((head, *_measures(song), "</part>\n</score-partwise>\n")).encode()


def _measures(song: Song) -> Iterator[str]:
    length, voices = song.bar_ticks, voices_by_bar(song)
    symbols: dict[int, Symbols] = defaultdict(list)
    for tick, symbol in chord_changes(song):
        symbols[tick // length].append((tick % length, symbol))
    signature = None
    for section, start, end in song.spans():
        key = song.key_of(section)
        for bar in range(start // length, end // length):
            yield f'<measure number="{bar + 1}">'
            if bar == 0:
                yield _opening(song, key)
            elif key != signature:
                yield f"<attributes>{_key(key)}</attributes>"
            signature = key
            if bar * length == start:
                yield _direction(f"<rehearsal>{escape(section_name(section))}</rehearsal>")
            accidentals = Accidentals(key)
            for voice, notes in sorted(voices[bar].items()):
                if voice > 1:
                    yield f"<backup><duration>{length}</duration></backup>"
                over = symbols[bar] if voice == 1 else []
                yield from _voice(notes, voice, over, accidentals, song.meter, length)
            if (bar + 1) * length == end:
                style = "light-heavy" if bar + 1 == len(voices) else "light-light"
                yield f'<barline location="right"><bar-style>{style}</bar-style></barline>'
            yield "</measure>"


def _voice(
    notes: list[Written],
    voice: int,
    symbols: Symbols,
    accidentals: Accidentals,
    meter: str,
    length: int,
) -> Iterator[str]:
    if not notes:
        yield from (harmony(symbol, at) for at, symbol in symbols)
        yield f'<note><rest measure="yes"/><duration>{length}</duration><voice>1</voice></note>'
        return
    for value in values(tuple((max(0, n.start), min(n.end, length)) for n in notes), meter):
        for at, symbol in symbols:
            if value.start <= at < value.end:
                yield harmony(symbol, at - value.start)
        note = None if value.note is None else notes[value.note]
        yield note_element(value, note, voice, accidentals)


def _opening(song: Song, key: Key) -> str:
    count, unit = parse_meter(song.meter)
    dotted = all(beat.length == 3 * BEAT // 2 for beat in beats(song.meter))
    metronome = (
        f"<metronome><beat-unit>quarter</beat-unit>{'<beat-unit-dot/>' * dotted}"
        f"<per-minute>{round(song.tempo / (1.5 if dotted else 1), 2):g}</per-minute></metronome>"
    )
    return (
        f"<attributes><divisions>{BEAT}</divisions>{_key(key)}"
        f"<time><beats>{count}</beats><beat-type>{unit}</beat-type></time>"
        f"<clef>{_clef(song)}</clef></attributes>\n"
    ) + _direction(metronome, f'<sound tempo="{song.tempo}"/>')


def _key(key: Key) -> str:
    mode = "minor" if key.minor else "major"
    return f"<key><fifths>{key.sharps}</fifths><mode>{mode}</mode></key>"


def _clef(song: Song) -> str:
    """Treble, a tenor's treble an octave down, bass, or treble an octave up."""
    middle = median([note.pitch for note in song.melody] or [67])
    if middle < 55:
        return "<sign>F</sign><line>4</line>"
    octaves = -1 if middle < 63 else int(middle > 81)
    change = f"<clef-octave-change>{octaves}</clef-octave-change>" if octaves else ""
    return f"<sign>G</sign><line>2</line>{change}"


def _direction(mark: str, sound: str = "") -> str:
    return (
        f'<direction placement="above"><direction-type>{mark}</direction-type>{sound}</direction>'
    )
