"""The record: trials' scores and corrections, the director's decisions, and which assessments each revision showed."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _of_an_entry("decisions", *(sa.Column(name, sa.Text, nullable=False) for name in ("choice", "assessment")))
    _of_an_entry(
        "scores",
        sa.Column("trial", sa.Integer, primary_key=True),
        sa.Column("status", sa.String(16), nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
    )
    _of_an_entry(
        "corrections",
        sa.Column("trial", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("old_cells", "new_cells")),
    )
    _of_an_entry(
        "briefings",
        sa.Column("part", sa.String(16), primary_key=True),
        sa.Column("fingerprints", sa.Text, nullable=False),
    )
    # A revision's own assessment was saved before those of its earlier evenings.
    op.execute(
        "INSERT INTO briefings (event_id, revision, part, fingerprints) "
        "SELECT event_id, revision, 'today', MIN(fingerprint) FROM assessments AS saved "
        "WHERE time = (SELECT MIN(time) FROM assessments WHERE event_id = saved.event_id AND revision = saved.revision)"
        " GROUP BY event_id, revision"
    )


def _of_an_entry(table: str, *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        sa.Column("event_id", sa.String(64), primary_key=True),
        sa.Column("revision", sa.Integer, primary_key=True),
        *columns,
        sa.ForeignKeyConstraint(["event_id", "revision"], ["entries.event_id", "entries.revision"]),
    )
