"""Keys, limits, owners, batches, fair queues and running totals."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_MOMENT = sa.DateTime(timezone=True)


def _where(condition: str) -> dict[str, Any]:
    return {"postgresql_where": sa.text(condition), "sqlite_where": sa.text(condition)}


def upgrade() -> None:
    _add_tables()
    _make_queues_fair()
    _add_owners()
    with op.batch_alter_table("renders") as renders:
        renders.add_column(sa.Column("song_id", sa.Text))
        renders.create_foreign_key(
            "fk_renders_song_id", "songs", ["song_id"], ["id"], ondelete="CASCADE"
        )
        renders.create_index("ix_renders_song_id", ["song_id"])
    op.execute("UPDATE renders SET song_id = (SELECT id FROM songs WHERE id = substr(name, 1, 32))")


def _make_queues_fair() -> None:
    op.add_column("jobs", sa.Column("client", sa.Text, nullable=False, server_default=""))
    op.add_column("jobs", sa.Column("turn", sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("jobs", sa.Column("request_id", sa.Text))
    op.drop_index("ix_jobs_waiting", "jobs")
    waiting = _where("lease IS NULL")
    op.create_index("ix_jobs_waiting", "jobs", ["queue", "priority", "turn", "id"], **waiting)
    op.create_index("ix_jobs_client", "jobs", ["client", "queue", "priority", "turn"], **waiting)


def _add_owners() -> None:
    """Earlier songs and searches get no owner, so retention leaves them alone."""
    op.execute(
        "INSERT INTO receipts SELECT 'admin', idempotency_key, fingerprint, id, created_at "
        "FROM songs WHERE idempotency_key IS NOT NULL"
    )
    with op.batch_alter_table("songs") as songs:
        songs.drop_constraint("uq_songs_idempotency_key")
        songs.drop_column("idempotency_key")
        songs.drop_column("fingerprint")
        songs.add_column(sa.Column("batch_id", sa.Text))
        songs.add_column(sa.Column("position", sa.Integer))
    batched, owned = _where("batch_id IS NOT NULL"), _where("owner IS NOT NULL")
    op.create_index("ix_songs_batch", "songs", ["batch_id", "position"], **batched)
    for table in ("songs", "searches"):
        op.add_column(table, sa.Column("owner", sa.Text))
        op.create_index(f"ix_{table}_owner", table, ["owner", "created_at", "id"], **owned)
        op.create_index(f"ix_{table}_age", table, ["created_at"], **owned)
    op.create_index("ix_search_songs_song_id", "search_songs", ["song_id"])


def _add_tables() -> None:
    op.create_table(
        "api_keys",
        sa.Column("id", sa.Text),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("account", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("scopes", sa.Text, nullable=False),
        sa.Column("requests_per_minute", sa.BigInteger),
        sa.Column("jobs_per_day", sa.BigInteger),
        sa.Column("backlog", sa.BigInteger),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.Column("revoked_at", _MOMENT),
        sa.PrimaryKeyConstraint("id", name="pk_api_keys"),
        sa.UniqueConstraint("digest", name="uq_api_keys_digest"),
    )
    op.create_table(
        "allowances",
        sa.Column("name", sa.Text),
        sa.Column("full_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_allowances"),
    )
    op.create_table(
        "receipts",
        sa.Column("owner", sa.Text),
        sa.Column("key", sa.Text),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("owner", "key", name="pk_receipts"),
        sa.Index("ix_receipts_created_at", "created_at"),
    )
    op.create_table(
        "batches",
        sa.Column("id", sa.Text),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_batches"),
        sa.Index("ix_batches_created_at", "created_at"),
        sa.Index("ix_batches_owner", "owner", "created_at", "id"),
    )
    op.create_table(
        "job_totals",
        sa.Column("queue", sa.Text),
        sa.Column("outcome", sa.Text),
        sa.Column("most_jobs", sa.Double),
        sa.Column("most_seconds", sa.Double),
        sa.Column("batches", sa.BigInteger, nullable=False),
        sa.Column("jobs", sa.BigInteger, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint(
            "queue", "outcome", "most_jobs", "most_seconds", name="pk_job_totals"
        ),
    )
