"""Melody searches, their rounds and songs, and trained search spaces."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_MOMENT = sa.DateTime(timezone=True)


def _of_a_search(table: str) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_search_id"
    return sa.ForeignKeyConstraint(["search_id"], ["searches.id"], name, ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "searches",
        sa.Column("id", sa.Text),
        sa.Column("request", sa.Text, nullable=False),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_searches"),
    )
    op.create_table(
        "search_rounds",
        sa.Column("search_id", sa.Text),
        sa.Column("number", sa.Integer),
        sa.Column("parent", sa.Integer),
        sa.Column("repeats", sa.Integer),
        sa.Column("asked_at", _MOMENT, nullable=False),
        sa.Column("candidates", sa.Text),
        sa.Column("variety", sa.Text),
        sa.Column("error", sa.Text),
        sa.Column("ready_at", _MOMENT),
        sa.Column("candidate", sa.Text),
        sa.Column("exploration", sa.Text),
        sa.Column("edit", sa.Text),
        sa.Column("chosen_at", _MOMENT),
        sa.PrimaryKeyConstraint("search_id", "number", name="pk_search_rounds"),
        _of_a_search("search_rounds"),
    )
    op.create_table(
        "search_songs",
        sa.Column("search_id", sa.Text),
        sa.Column("song_id", sa.Text),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("candidate", sa.Text, nullable=False),
        sa.Column("hook", sa.Text, nullable=False),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("search_id", "song_id", name="pk_search_songs"),
        _of_a_search("search_songs"),
    )
    op.create_table(
        "search_spaces",
        sa.Column("name", sa.Text),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("card", sa.Text, nullable=False),
        sa.Column("weights", sa.LargeBinary, nullable=False),
        sa.Column("copy_index", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_search_spaces"),
    )
