"""What a melody model is asked to do: which slots to fill, around which notes."""

from typing import NamedTuple

from msgspec.structs import replace

from topline.melody.sixteenths import Word, slots_in, words_of
from topline.music.draft import Span, require_common_time, singable
from topline.music.form import takes_a_hook
from topline.music.pitch import Range, parse_range
from topline.music.request import (
    DENSITIES,
    LEAST_DENSITY,
    MOST_DENSITY,
    Compose,
    Continue,
    Rewrite,
    Singing,
    parse_bars,
)
from topline.music.song import BAR, SIXTEENTH, Song


class Brief(NamedTuple):
    song: Song  # its melody holds only the notes that stay
    free: list[Span]  # in slots, as is `hidden`
    hidden: list[Span]  # notes that stay but must not be quoted, or the old tune would come back
    seed: int
    range: Range | None
    height: float | None  # the mean pitch of the notes that stay, or else of those that go
    density: float | None  # notes a bar
    temperature: float
    new_song: bool  # or a rewrite, which may take any manner that a real song has
    careful: bool  # whether to weigh several tries by how well the notes after them follow

    @property
    def given(self) -> list[Word]:
        return words_of(self.song.melody, slots_in(self.song))[0]


def brief_of(request: Singing, song: Song) -> Brief:
    require_common_time(song)
    free, hidden, partly, old = singable(song), [], False, song.melody
    if isinstance(request, Compose):
        hooked = {start for s, start, end in song.spans() if takes_a_hook(s)}
        free = without(free, [(start, start + 2 * BAR) for start in hooked if request.hook])
    elif isinstance(request, Continue):
        free = without(free, [(0, max(note.end for note in song.melody))])
    elif isinstance(request, Rewrite) and request.bars:
        bar, partly = song.bar_ticks, True
        free = [((first - 1) * bar, last * bar) for first, last in parse_bars(request.bars)]
        hidden = without(_same_places(song, free), free)
        kept = [note for note in song.melody if not any(a <= note.start < b for a, b in free)]
        song = replace(song, melody=kept)
    else:
        song = replace(song, melody=[])
    pitches = [note.pitch for note in song.melody or old]
    return Brief(
        song,
        in_slots(without(free, [(note.start, note.end) for note in song.melody])),
        in_slots(hidden),
        request.seed,
        parse_range(request.range) if request.range else None,
        sum(pitches) / len(pitches) if pitches else None,
        _notes_a_bar(request.density, song.tempo),
        request.temperature,
        not isinstance(request, Rewrite),
        partly,
    )


def without(spans: list[Span], holes: list[Span]) -> list[Span]:
    """What `spans` cover and `holes` do not, in order and with no overlaps."""
    edges = [(time, step, 0) for span in spans for time, step in zip(span, (1, -1), strict=True)]
    edges += [(time, 0, step) for hole in holes for time, step in zip(hole, (1, -1), strict=True)]
    left: list[Span] = []
    inside = covered = since = 0
    for time, span_step, hole_step in sorted(edges):
        if inside and not covered and time > since:
            left.append((left.pop()[0] if left and left[-1][1] == since else since, time))
        inside, covered, since = inside + span_step, covered + hole_step, time
    return left


def in_slots(spans: list[Span]) -> list[Span]:
    """The whole sixteenths within each span of ticks."""
    inner = ((-(-start // SIXTEENTH), end // SIXTEENTH) for start, end in spans)
    return [(start, end) for start, end in inner if start < end]


def _same_places(song: Song, spans: list[Span]) -> list[Span]:
    """Where `spans` fall in every section that shares a label with theirs."""
    sections = list(song.spans())
    places = {
        (section.label, max(first, start) - start, min(last, end) - start)
        for first, last in spans
        for section, start, end in sections
        if first < end and start < last
    }
    return [
        (start + first, min(start + last, end))
        for label, first, last in places
        for section, start, end in sections
        if section.label == label and start + first < end
    ]


def _notes_a_bar(density: str | float | None, tempo: float) -> float | None:
    if not isinstance(density, str):
        return density
    usual = 5.3 * (80 / tempo) ** 0.7  # fitted to the sung sections of POP909
    return min(max(DENSITIES[density] * usual, LEAST_DENSITY), MOST_DENSITY)
