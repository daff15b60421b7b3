"""Listening studies, their clips, participants and answers, and the guessing game."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_MOMENT = sa.DateTime(timezone=True)


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _optional(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names]


def _refers(table: str, column: str, to: str, ondelete: str = "CASCADE") -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{to}.id"], f"fk_{table}_{column}", None, ondelete)


def upgrade() -> None:
    op.create_table(
        "clip_sets",
        *_required(sa.Text, "id", "recipe"),
        *_optional(sa.Text, "songs", "digest", "error"),
        *_required(_MOMENT, "created_at"),
        sa.PrimaryKeyConstraint("id", name="pk_clip_sets"),
    )
    op.create_table(
        "clips",
        *_required(sa.Text, "set_id", "name"),
        *_optional(sa.Integer, "song", "system", "first_bar"),
        *_optional(sa.Text, "source", "order_id", "document", "error", "digest"),
        *_optional(sa.LargeBinary, "audio"),
        sa.PrimaryKeyConstraint("set_id", "name", name="pk_clips"),
        _refers("clips", "set_id", "clip_sets"),
    )
    op.create_table(
        "studies",
        *_required(sa.Text, "id", "file", "warnings", "pilot_key"),
        *_optional(_MOMENT, "opened_at", "closed_at"),
        sa.PrimaryKeyConstraint("id", name="pk_studies"),
        _refers("studies", "id", "clip_sets"),
    )
    op.create_table(
        "study_reports",
        *_required(sa.Text, "study_id", "edition", "results", "html"),
        *_required(sa.Boolean, "pilot"),
        sa.PrimaryKeyConstraint("study_id", "pilot", name="pk_study_reports"),
        _refers("study_reports", "study_id", "studies"),
    )
    op.create_table(
        "study_participants",
        *_required(_SERIAL, "id"),
        *_required(sa.Text, "study_id", "token", "pseudonym", "status", "flags", "plan"),
        *_required(sa.Boolean, "pilot"),
        *_required(sa.Integer, "failed_checks", "step", "fetched"),
        *_required(_MOMENT, "seen_at", "created_at"),
        *_optional(sa.Text, "recruiter_id", "submission_id", "search_id"),
        *_optional(sa.Integer, "place"),
        *_optional(_MOMENT, "started_at"),
        sa.PrimaryKeyConstraint("id", name="pk_study_participants"),
        sa.UniqueConstraint("token", name="uq_study_participants_token"),
        sa.UniqueConstraint(
            "study_id", "recruiter_id", name="uq_study_participants_study_id_recruiter_id"
        ),
        _refers("study_participants", "study_id", "studies"),
    )
    op.create_table(
        "study_answers",
        *_required(_SERIAL, "participant_id"),
        *_required(sa.Integer, "step"),
        *_required(sa.Text, "given"),
        *_required(sa.Double, "seconds"),
        sa.PrimaryKeyConstraint("participant_id", "step", name="pk_study_answers"),
        _refers("study_answers", "participant_id", "study_participants"),
    )
    op.create_table(
        "study_places",
        *_required(sa.Text, "study_id"),
        *_required(sa.Boolean, "pilot", "filled"),
        *_required(sa.Integer, "number"),
        *_optional(_SERIAL, "holder"),
        sa.PrimaryKeyConstraint("study_id", "pilot", "number", name="pk_study_places"),
        _refers("study_places", "study_id", "studies"),
        _refers("study_places", "holder", "study_participants", "SET NULL"),
    )
    op.create_index("ix_study_places_holder", "study_places", ["holder"])
    op.create_index("ix_study_places_filled", "study_places", ["study_id", "pilot", "filled"])
    op.create_table(
        "game_decks",
        *_required(sa.Text, "id", "corpus", "model"),
        *_required(sa.Integer, "guesses", "correct"),
        sa.PrimaryKeyConstraint("id", name="pk_game_decks"),
        _refers("game_decks", "id", "clip_sets"),
    )
    op.create_table(
        "game_rounds",
        *_required(sa.Text, "id", "deck_id"),
        *_required(sa.Integer, "song"),
        *_required(sa.Boolean, "human"),
        *_optional(sa.Boolean, "guessed_human"),
        *_required(_MOMENT, "created_at"),
        sa.PrimaryKeyConstraint("id", name="pk_game_rounds"),
        _refers("game_rounds", "deck_id", "game_decks"),
    )
    op.create_index("ix_game_rounds_created_at", "game_rounds", ["created_at"])
