"""A search's history as records, as JSON Lines and as CSV."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec
from sqlalchemy import Connection, Row

from topline.music.pitch import pitch_name
from topline.music.song import Note
from topline.store.searches import candidates_of, edit_of, path_to, rounds_of

Record = dict[str, Any]
_TIMES = ("asked_at", "ready_at", "chosen_at")
_OF_ROUND = ("round", "parent", "repeats", "on_path", "exploration", *_TIMES, "seconds")
COLUMNS = (*_OF_ROUND, "candidate", "favourite", "chosen", "melody", "edit", "point")


def history(connection: Connection, search_id: str) -> list[Record]:
    if not (rows := rounds_of(connection, search_id)):
        return []
    path = {row.number for row in [*path_to(rows, len(rows)), rows[-1]]}
    return [_record(row, row.number in path) for row in rows]


def _record(row: Row[Any], on_path: bool) -> Record:
    return {
        "search": row.search_id,
        "round": row.number,
        "parent": row.parent,
        "repeats": row.repeats,
        "on_path": on_path,
        "candidates": candidates_of(row),
        "variety": msgspec.json.decode(row.variety or "null"),
        "chosen": row.candidate,
        "exploration": msgspec.json.decode(row.exploration or "null"),
        "edit": edit_of(row),
        **{name: getattr(row, name) and getattr(row, name).isoformat() for name in _TIMES},
        "seconds": row.chosen_at and round((row.chosen_at - row.ready_at).total_seconds(), 3),
    }


def as_json_lines(records: Iterable[Record]) -> bytes:
    return msgspec.json.Encoder().encode_lines(records)


def as_csv(records: Iterable[Record]) -> bytes:
    """A row for each candidate of each round. No cell holds text that a user typed."""
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(("search", *COLUMNS))
    for record in records:
        table.writerows([record["search"], *row] for row in candidate_rows(record))
    return text.getvalue().encode()


def candidate_rows(record: Record) -> Iterator[list[object]]:
    """Under COLUMNS, which leave out the search's id, since that is the key to it."""
    shared = [record[name] for name in _OF_ROUND]
    for shown in record["candidates"]:
        chosen = shown.id == record["chosen"]
        edit = _notes(record["edit"] or []) if chosen else ""
        point = " ".join(map(str, shown.point))
        yield [*shared, shown.id, shown.favourite, chosen, _notes(shown.melody), edit, point]


def _notes(notes: list[Note]) -> str:
    return " ".join(f"{pitch_name(n.pitch)}@{n.start}+{n.duration}" for n in notes)


HISTORY_FORMATS: dict[str, tuple[Callable[[Iterable[Record]], bytes], str]] = {
    "jsonl": (as_json_lines, "application/jsonl"),
    "csv": (as_csv, "text/csv"),
}
