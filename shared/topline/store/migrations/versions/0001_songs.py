"""Jobs, songs and their audio, corpora and trained models."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "jobs",
        sa.Column("id", _SERIAL),
        sa.Column("queue", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("payload", sa.Text, nullable=False),
        sa.Column("priority", sa.SmallInteger, nullable=False),
        sa.Column("attempts", sa.SmallInteger, nullable=False),
        sa.Column("lease", sa.Text),
        sa.Column("lease_ends", sa.Double),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
    )
    waiting, leased = sa.text("lease IS NULL"), sa.text("lease IS NOT NULL")
    op.create_index("ix_jobs_subject", "jobs", ["subject"])
    op.create_index(
        "ix_jobs_waiting",
        "jobs",
        ["queue", "priority", "id"],
        postgresql_where=waiting,
        sqlite_where=waiting,
    )
    op.create_index(
        "ix_jobs_leased", "jobs", ["lease"], postgresql_where=leased, sqlite_where=leased
    )
    op.create_table(
        "songs",
        sa.Column("id", sa.Text),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("request", sa.Text),
        sa.Column("document", sa.Text),
        sa.Column("error", sa.Text),
        sa.Column("parent_id", sa.Text),
        sa.Column("idempotency_key", sa.Text),
        sa.Column("fingerprint", sa.Text),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.Column("finished_at", _MOMENT),
        sa.PrimaryKeyConstraint("id", name="pk_songs"),
        sa.UniqueConstraint("idempotency_key", name="uq_songs_idempotency_key"),
    )
    op.create_table(
        "renders",
        sa.Column("name", sa.Text),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("content", sa.LargeBinary),
        sa.PrimaryKeyConstraint("name", name="pk_renders"),
    )
    op.create_table(
        "corpus_songs",
        sa.Column("corpus", sa.Text),
        sa.Column("name", sa.Text),
        sa.Column("split", sa.Text, nullable=False),
        sa.Column("document", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("corpus", "name", name="pk_corpus_songs"),
    )
    op.create_table(
        "models",
        sa.Column("name", sa.Text),
        sa.Column("version", sa.Text),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.Column("card", sa.Text, nullable=False),
        sa.Column("weights", sa.LargeBinary, nullable=False),
        sa.Column("copy_index", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("name", "version", name="pk_models"),
    )
    op.create_table(
        "trainings",
        sa.Column("id", sa.Text),
        sa.Column("options", sa.Text, nullable=False),
        sa.Column("model", sa.Text),
        sa.Column("error", sa.Text),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_trainings"),
    )
