"""Ingestions and their reports; the files and fingerprints of users' songs."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "ingestions",
        sa.Column("id", sa.Text),
        sa.Column("corpus", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_ingestions"),
    )
    op.create_index("ix_ingestions_corpus", "ingestions", ["corpus"])
    op.create_table(
        "ingestion_files",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite")),
        sa.Column("ingestion", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Column("song", sa.Text),
        sa.Column("digest", sa.Text),
        sa.Column("labels", sa.Text),
        sa.Column("content", sa.LargeBinary),
        sa.PrimaryKeyConstraint("id", name="pk_ingestion_files"),
        sa.ForeignKeyConstraint(
            ["ingestion"], ["ingestions.id"], "fk_ingestion_files_ingestion", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_ingestion_files_ingestion", "ingestion_files", ["ingestion"])
    op.create_table(
        "corpus_sources",
        sa.Column("corpus", sa.Text),
        sa.Column("name", sa.Text),
        sa.Column("file", sa.Text, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("labels", sa.Text),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("corpus", "name", name="pk_corpus_sources"),
        _of_a_song("corpus_sources"),
    )
    op.create_index("ix_corpus_sources_corpus_digest", "corpus_sources", ["corpus", "digest"])
    op.create_table(
        "corpus_marks",
        sa.Column("corpus", sa.Text),
        sa.Column("name", sa.Text),
        sa.Column("mark", sa.BigInteger),
        sa.PrimaryKeyConstraint("corpus", "name", "mark", name="pk_corpus_marks"),
        _of_a_song("corpus_marks"),
    )
    op.create_index("ix_corpus_marks_mark", "corpus_marks", ["mark"])


def _of_a_song(table: str) -> sa.ForeignKeyConstraint:
    song = ["corpus_songs.corpus", "corpus_songs.name"]
    return sa.ForeignKeyConstraint(
        ["corpus", "name"], song, f"fk_{table}_corpus_name", ondelete="CASCADE"
    )
