"""The ledger: events, their entries, files, definitions, batches and assessments."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _ledger()
    _definitions()
    _trials()
    _derived()


def _ledger() -> None:
    op.create_table("events", _key("id", sa.String(64)), _required("revision", sa.Integer))
    op.create_table(
        "entries",
        _key("event_id", sa.String(64)),
        _key("revision", sa.Integer),
        _required("kind", sa.String(32)),
        _required("author", sa.Text),
        _required("time", sa.DateTime),
        _required("reason", sa.Text),
        sa.Column("batch", sa.Integer),
        sa.Column("day", sa.Text),
        sa.ForeignKeyConstraint(["event_id"], ["events.id"]),
    )
    op.create_table("files", _key("digest", sa.String(64)), _required("content", sa.LargeBinary))
    op.create_table(
        "entry_files",
        _key("event_id", sa.String(64)),
        _key("revision", sa.Integer),
        _key("position", sa.Integer),
        _required("name", sa.Text),
        _required("digest", sa.String(64)),
        sa.ForeignKeyConstraint(["digest"], ["files.digest"]),
        _part_of("entries"),
    )


def _definitions() -> None:
    op.create_table(
        "versions",
        _key("event_id", sa.String(64)),
        _key("revision", sa.Integer),
        _required("toml", sa.Text),
        _part_of("entries"),
    )
    for name in ("plans", "earlier_tests"):
        op.create_table(
            name,
            _key("event_id", sa.String(64)),
            _key("revision", sa.Integer),
            _key("position", sa.Integer),
            _required("name", sa.Text),
            _required("cells", sa.Text),
            _part_of("versions"),
        )


def _trials() -> None:
    op.create_table(
        "batches",
        _key("event_id", sa.String(64)),
        _key("number", sa.Integer),
        _required("revision", sa.Integer),
        _required("days", sa.Text),
        _required("headings", sa.Text),
        _required("answers", sa.Text),
        _required("new_trials", sa.Integer),
        _required("changed_trials", sa.Integer),
        _required("repeated_trials", sa.Integer),
        _required("removed_trials", sa.Integer),
        _part_of("entries"),
    )
    op.create_table(
        "assertions",
        _key("event_id", sa.String(64)),
        _key("revision", sa.Integer),
        _key("trial", sa.Integer),
        _required("batch", sa.Integer),
        sa.Column("file_row", sa.Integer),
        _required("status", sa.String(16)),
        _required("author", sa.Text),
        sa.Column("cells", sa.Text),
        sa.CheckConstraint("status IN ('valid', 'pending', 'no-test')", name="status"),
        _part_of("entries"),
        sa.ForeignKeyConstraint(["event_id", "batch"], ["batches.event_id", "batches.number"]),
    )


def _derived() -> None:
    op.create_table(
        "assessments",
        _key("event_id", sa.String(64)),
        _key("fingerprint", sa.Text),
        _required("revision", sa.Integer),
        _required("seed", sa.Text),
        _required("program_version", sa.Text),
        _required("time", sa.DateTime),
        _required("result", sa.Text),
        _part_of("entries"),
    )
    op.create_table(
        "staged_files",
        _key("token", sa.Text),
        _required("name", sa.Text),
        _required("time", sa.DateTime),
        _required("content", sa.LargeBinary),
    )


def _key(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True)


def _required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _part_of(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(["event_id", "revision"], [f"{table}.event_id", f"{table}.revision"])
