"""The words in a MIDI file: its title, track names, lyrics, markers and chord symbols."""

import re
from itertools import pairwise
from typing import NamedTuple

from topline.errors import InputError
from topline.ingest.readers.smf import META, Chunk, Metas
from topline.ingest.score import Harmony, Marker
from topline.intake.text import encoding_of
from topline.music.chord import NO_CHORD, parse_chord
from topline.music.song import BAR

_TEXT, _NAME, _LYRIC, _MARKER, _CUE = 1, 3, 5, 6, 7


class Words(NamedTuple):
    title: str
    names: list[str]  # one for each chunk
    syllables: list[float]  # their ticks
    markers: list[Marker]
    harmonies: list[Harmony]


def words_in(chunks: list[Chunk], metas: Metas) -> Words:
    kinds = (_NAME, _MARKER, _CUE, _TEXT, _LYRIC)
    encoding = encoding_of(data for kind in kinds for _, data in metas[kind])

    def decoded(data: bytes) -> str:
        return data.decode(encoding, "replace").strip("\0 ")

    texts = {kind: [Marker(at, decoded(data)) for at, data in metas[kind]] for kind in kinds}
    names = [decoded(_name(chunk)) for chunk in chunks]
    karaoke = [text for _, text in texts[_TEXT] if text.startswith("@")]
    titles = [text[2:] for text in karaoke if text.startswith("@T")]
    if chunks and (len(chunks) == 1 or not chunks[0].notes):
        titles.append(names[0])
    return Words(
        title=next(iter(titles), ""),
        names=names,
        syllables=[start for start, _ in texts[_LYRIC] or (texts[_TEXT] if karaoke else [])],
        markers=texts[_MARKER] + texts[_CUE],
        harmonies=_harmonies(texts[_TEXT]) or _harmonies(texts[_MARKER]),
    )


def _name(chunk: Chunk) -> bytes:
    return next(
        (d[1:200] for _, status, d in chunk.events if status == META and d[0] == _NAME), b""
    )


def _harmonies(texts: list[Marker]) -> list[Harmony]:
    """Texts such as `chord: Am7`, or bare symbols where nearly all the texts are chords."""
    found, declared = [], []
    for start, text in texts:
        symbol = re.sub(r"(?i)^chord\s*[:=]\s*", "", text)
        try:
            found.append(
                Harmony(start, None if symbol.upper() in NO_CHORD else parse_chord(symbol))
            )
        except InputError:
            continue
        if symbol != text:
            declared.append(found[-1])
    close = sum(b.start - a.start <= 2 * BAR for a, b in pairwise(found))  # unlike A, B, C sections
    bare = len(found) >= max(4, 0.7 * len(texts)) and close >= len(found) / 2
    return declared or (found if bare else [])
