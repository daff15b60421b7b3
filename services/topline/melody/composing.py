"""From drafts to finished songs: the melody stage's work, as a plain function."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from topline.melody.accompanying import accompany
from topline.melody.brief import Brief, brief_of, without
from topline.melody.ending import notes_of, resolved
from topline.melody.models import MelodyModel
from topline.melody.sixteenths import BAR_SLOTS
from topline.music.draft import finished
from topline.music.guard import COPY_RUN
from topline.music.request import MAX_SEED, Request, Score, Singing
from topline.music.song import SIXTEENTH, Note, Song, single_line

_REWRITES = 8  # of a passage that copies, before its last note is simply left out


def fulfil(
    model: MelodyModel,
    orders: Sequence[tuple[Request, Song]],
    pause: Callable[[], None] = lambda: None,
) -> list[Song]:
    """Each song depends on its own request and draft alone.

    `pause` is called every few milliseconds, so that a worker can fit in more urgent songs.
    """
    briefs = [brief_of(request, song) for request, song in orders if isinstance(request, Singing)]
    written = iter(zip(briefs, model.takes(briefs, pause) if briefs else [], strict=True))
    songs = []
    for request, song in orders:
        pause()
        if isinstance(request, Score):
            notes, nats, *_ = model.score(song)
            score = {"model": model.card.reference, "notes": notes, "nats": round(nats, 3)}
            songs.append(replace(song, origin=song.origin | {"score": score}))
            continue
        brief, (words, stand_ins) = next(written)
        melody, longest = _uncopied(model, brief, resolved(notes_of(words, brief), brief), pause)
        facts: dict[str, object] = {"longest_match": longest}
        if stand_ins:
            facts["stand_ins"] = stand_ins
        songs.append(finished(replace(song, melody=melody), request, **facts))
    return accompany([(order[0], song) for order, song in zip(orders, songs, strict=True)], pause)


def _uncopied(
    model: MelodyModel, brief: Brief, new: list[Note], pause: Callable[[], None]
) -> tuple[list[Note], int]:
    """The whole melody and its longest match, once no run that has a new note is a copy.

    `topline` avoids copies as it writes. This catches those that end on a given note or on the
    resolved last one, and all of `word-lstm`'s.
    """
    given, attempt = brief.song.melody, 0
    while True:
        melody = _merged(given, new)
        line = single_line(melody) if given else melody
        matches = model.copies.matches(line)
        latest_new = np.arange(len(line))
        if given:
            ours = np.isin([note.start for note in line], [note.start for note in new])
            latest_new = np.maximum.accumulate(np.where(ours, latest_new, -len(line) - COPY_RUN))
            matches[np.arange(len(line)) - latest_new >= np.minimum(matches, COPY_RUN)] = 0
        if (longest := int(matches.max(initial=0))) < COPY_RUN:
            return melody, longest
        attempt += 1
        guilty = {line[place].start // SIXTEENTH for place in latest_new[matches >= COPY_RUN]}
        if attempt > _REWRITES:
            new = [note for note in new if note.start // SIXTEENTH not in guilty]
            continue
        bars = [(slot - slot % BAR_SLOTS, slot - slot % BAR_SLOTS + BAR_SLOTS) for slot in guilty]
        new = [n for n in new if not any(a <= n.start // SIXTEENTH < b for a, b in bars)]
        taken = [(note.start // SIXTEENTH, note.end // SIXTEENTH) for note in new]
        again = brief._replace(
            song=replace(brief.song, melody=_merged(given, new)),
            free=without(brief.free, without(brief.free, bars) + taken),
            seed=brief.seed + attempt * (MAX_SEED + 1),
        )
        new = resolved(_merged(new, notes_of(model.write([again], pause)[0], again)), brief)


def _merged(notes: list[Note], others: list[Note]) -> list[Note]:
    return sorted(notes + others, key=lambda note: note.start) if notes else others
