"""A tool study's tasks: a search that the server starts, times and counts."""

from datetime import datetime, timedelta

from sqlalchemy import Connection

from topline.music.search import Search
from topline.store.schema import now
from topline.store.searches import add_search, rounds_of
from topline.study.design import Tool
from topline.study.refusals import ConflictError
from topline.study.steps import Given, Step

_PRACTICE_ROUNDS = 3


def least_rounds(tool: Tool, step: Step) -> int:
    return (
        min(_PRACTICE_ROUNDS, tool.least_rounds) if step.kind == "practice" else tool.least_rounds
    )


def seconds_left(tool: Tool, started_at: datetime | None) -> float:
    return max(0, 60 * tool.minutes - (now() - (started_at or now())).total_seconds())


def start_search(connection: Connection, tool: Tool) -> str:
    return add_search(connection, Search.model_validate({"key": tool.key, "chords": tool.chords}))


def task_record(
    connection: Connection, tool: Tool, step: Step, search_id: str, started_at: datetime
) -> Given:
    """What happened within the time limit, read from the search's own history."""
    deadline = started_at + timedelta(minutes=tool.minutes)
    rounds = rounds_of(connection, search_id)
    chosen = [row for row in rounds if row.chosen_at and row.chosen_at <= deadline]
    if len(chosen) < least_rounds(tool, step) and now() < deadline:
        raise ConflictError(
            "step", f"make at least {least_rounds(tool, step)} choices; you have made {len(chosen)}"
        )
    automatic = step.method == "automatic"
    return {
        "search": search_id,
        "rounds": str(len(chosen)),
        "edits": str(sum(row.edit is not None for row in chosen)),
        "as_assigned": all((row.exploration == '"auto"') == automatic for row in chosen),
    }
