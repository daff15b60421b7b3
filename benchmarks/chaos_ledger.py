"""Triggers by which Postgres itself counts every result written, and can hold a worker up."""

from collections import Counter
from collections.abc import Iterable

import psycopg

Entry = tuple[str, str]  # a kind of result, and which one

_PERSON = "(SELECT token FROM study_participants WHERE id = NEW.participant_id)"
_COUNTED = {  # the event, a condition on it, and the result's name
    "song": ("INSERT OR UPDATE OF status, document ON songs", "NEW.status <> 'queued'", "NEW.id"),
    "draft": ("INSERT ON jobs", "NEW.queue = 'melody'", "NEW.subject"),
    "round": (
        "UPDATE OF candidates, error ON search_rounds",
        "true",
        "NEW.search_id || ':' || NEW.number",
    ),
    "answer": ("INSERT OR UPDATE ON study_answers", "true", f"{_PERSON} || ':' || NEW.step"),
    "audio": ("UPDATE OF content ON renders", "NEW.content IS NOT NULL", "NEW.name"),
    "training": ("UPDATE OF model, error ON trainings", "true", "NEW.id"),
}
_COUNT = """
    CREATE FUNCTION count_{kind}() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN INSERT INTO ledger VALUES ('{kind}', {name}); RETURN NULL; END $$;
    CREATE TRIGGER count_{kind} AFTER {event}
    FOR EACH ROW WHEN ({condition}) EXECUTE FUNCTION count_{kind}()
"""
# A worker that is about to store a batch waits for whoever holds the lock on its process id.
_TRAP = r"""
    CREATE FUNCTION trap() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        PERFORM pg_advisory_xact_lock_shared(
            0, substring(current_setting('application_name') FROM '(\d+)@')::int);
        RETURN NULL;
    END $$;
    CREATE TRIGGER trap BEFORE DELETE ON jobs FOR EACH STATEMENT EXECUTE FUNCTION trap()
"""


def open_ledger(url: str) -> None:
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE ledger (kind text, name text)")
        for kind, (event, condition, name) in _COUNTED.items():
            connection.execute(
                _COUNT.format(kind=kind, event=event, condition=condition, name=name)
            )
        connection.execute(_TRAP)


def set_trap(connection: psycopg.Connection, pid: int) -> None:
    """It lasts until the connection closes."""
    connection.execute("SELECT pg_advisory_lock(0, %s)", [pid])


def trapped(connection: psycopg.Connection) -> set[int]:
    waiting = "SELECT objid FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2"
    return {pid for (pid,) in connection.execute(f"{waiting} AND classid = 0 AND NOT granted")}


def audit(url: str, promised: Iterable[Entry]) -> list[str]:
    """Every result that was not written exactly as often as it was promised."""
    with psycopg.connect(url) as connection:
        written = Counter(connection.execute("SELECT kind, name FROM ledger"))
        left = connection.execute("SELECT queue, subject FROM jobs").fetchall()
    owed = Counter(promised)
    return [
        f"{' '.join(entry)}: promised {owed[entry]}, written {written[entry]}"
        for entry in sorted(owed.keys() | written.keys())
        if not owed[entry] == written[entry] == 1
    ] + [f"a job for {subject} is left on {queue}" for queue, subject in left]
