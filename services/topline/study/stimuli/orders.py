"""Asking for a set of clips: models write their part, and the study worker renders them all."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection

from topline.jobs.orders import Order, place_order
from topline.jobs.rows import BULK, enqueue
from topline.music.song import song_to_json
from topline.store.clips import add_clip_set
from topline.study.stimuli.casting import Source
from topline.study.stimuli.names import clip_name

QUEUE = "study"


class Recipe(msgspec.Struct, frozen=True):
    seconds: float
    backing: str
    least_songs: int  # with fewer the set is of no use


def order_clips(
    connection: Connection,
    recipe: Recipe,
    songs: Sequence[Sequence[Source]],
    check_sounds: Iterable[str] = (),
) -> str:
    wanted: list[dict[str, Any]] = [{"name": name} for name in check_sounds]
    for number, sources in enumerate(songs):
        for system, (name, first_bar, song, request) in enumerate(sources):
            clip = {"name": clip_name(number, system), "song": number, "system": system}
            if request:
                clip["order_id"] = place_order(connection, Order(request, song), BULK)
            elif song:
                clip["document"] = song_to_json(song).decode()
            wanted.append(clip | {"source": name, "first_bar": first_bar})
    set_id = add_clip_set(connection, msgspec.json.encode(recipe).decode(), wanted)
    enqueue(connection, QUEUE, set_id, priority=BULK)
    return set_id
