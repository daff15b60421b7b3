"""Deleting what has grown old. What belongs to a study has no owner, and is never deleted here."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, select, tuple_

from topline.store.batches import batches
from topline.store.receipts import KEPT, receipts
from topline.store.schema import now
from topline.store.searches import grown_songs, rounds, searches
from topline.store.songs import songs

_AT_ONCE = 2000  # rows of a table, so that no transaction is long


def delete_some_expired(connection: Connection, keep_days: float | None) -> bool:
    """Returns whether there may be more."""
    doomed = {receipts: receipts.c.created_at < now() - KEPT}
    if keep_days:
        doomed |= _older_than(now() - timedelta(days=keep_days))
    counts = []
    for table, condition in doomed.items():
        some = select(*table.primary_key).where(condition).order_by(table.c.created_at)
        chosen = tuple_(*table.primary_key).in_(some.limit(_AT_ONCE).correlate(None))
        counts.append(connection.execute(delete(table).where(chosen)).rowcount)
    return _AT_ONCE in counts


def _older_than(moment: datetime) -> dict[Table, ColumnElement[bool]]:
    grown_in_a_study = exists().where(
        grown_songs.c.song_id == songs.c.id,
        grown_songs.c.search_id == searches.c.id,
        searches.c.owner.is_(None),
    )
    still_used = exists().where(rounds.c.search_id == searches.c.id, rounds.c.asked_at >= moment)
    spared = {
        songs: songs.c.owner.is_(None) | (songs.c.status == "queued") | grown_in_a_study,
        searches: searches.c.owner.is_(None) | still_used,
        batches: exists().where(songs.c.batch_id == batches.c.id),
    }
    return {table: (table.c.created_at < moment) & ~why for table, why in spared.items()}
