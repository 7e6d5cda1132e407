"""The schema. A change here needs a migration; a test checks that the two agree."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    CheckConstraint,
    Column,
    DateTime,
    Dialect,
    ForeignKey,
    ForeignKeyConstraint,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
)


class AnyText(TypeDecorator[str]):
    """Users' text, escaped to ASCII: PostgreSQL refuses NUL, and whatever its own encoding lacks."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else value.encode("unicode_escape").decode("ascii")

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else value.encode("ascii").decode("unicode_escape")


class UtcTime(TypeDecorator[datetime]):
    """Stored without a zone, since SQLite would drop it."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return None if value is None else value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return None if value is None else value.replace(tzinfo=UTC)


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(referred_table_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)


def _event_id() -> Column[Any]:
    return Column("event_id", String(64), primary_key=True)


def _part_of(table: str) -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["event_id", "revision"], [f"{table}.event_id", f"{table}.revision"])


events = Table(
    "events",
    metadata,
    Column("id", String(64), primary_key=True),
    Column("revision", Integer, nullable=False),
)

entries = Table(
    "entries",
    metadata,
    Column("event_id", String(64), ForeignKey("events.id"), primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("kind", String(32), nullable=False),
    Column("author", AnyText, nullable=False),
    Column("time", UtcTime, nullable=False),
    Column("reason", AnyText, nullable=False),
    Column("batch", Integer),
    Column("day", Text),
)

files = Table(
    "files",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

entry_files = Table(
    "entry_files",
    metadata,
    _event_id(),
    Column("revision", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("name", AnyText, nullable=False),
    Column("digest", String(64), ForeignKey("files.digest"), nullable=False),
    _part_of("entries"),
)

versions = Table(
    "versions",
    metadata,
    _event_id(),
    Column("revision", Integer, primary_key=True),
    Column("toml", AnyText, nullable=False),
    _part_of("entries"),
)

plans = Table(
    "plans",
    metadata,
    _event_id(),
    Column("revision", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("name", AnyText, nullable=False),
    Column("cells", Text, nullable=False),
    _part_of("versions"),
)

earlier_tests = Table(
    "earlier_tests",
    metadata,
    _event_id(),
    Column("revision", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("name", AnyText, nullable=False),
    Column("cells", Text, nullable=False),
    _part_of("versions"),
)

batches = Table(
    "batches",
    metadata,
    _event_id(),
    Column("number", Integer, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("days", Text, nullable=False),
    Column("headings", Text, nullable=False),
    Column("answers", Text, nullable=False),
    Column("new_trials", Integer, nullable=False),
    Column("changed_trials", Integer, nullable=False),
    Column("repeated_trials", Integer, nullable=False),
    Column("removed_trials", Integer, nullable=False),
    _part_of("entries"),
)

assertions = Table(
    "assertions",
    metadata,
    _event_id(),
    Column("revision", Integer, primary_key=True),
    Column("trial", Integer, primary_key=True),
    Column("batch", Integer, nullable=False),
    Column("file_row", Integer),
    Column("status", String(16), nullable=False),
    Column("author", AnyText, nullable=False),
    Column("cells", Text),
    CheckConstraint("status IN ('valid', 'pending', 'no-test')", name="status"),
    _part_of("entries"),
    ForeignKeyConstraint(["event_id", "batch"], ["batches.event_id", "batches.number"]),
)

scores = Table(
    "scores",
    metadata,
    _event_id(),
    Column("revision", Integer, primary_key=True),
    Column("trial", Integer, primary_key=True),
    Column("status", String(16), nullable=False),
    Column("reason", AnyText, nullable=False),
    _part_of("entries"),
)

corrections = Table(
    "corrections",
    metadata,
    _event_id(),
    Column("revision", Integer, primary_key=True),
    Column("trial", Integer, primary_key=True),
    Column("old_cells", Text, nullable=False),
    Column("new_cells", Text, nullable=False),
    _part_of("entries"),
)

assessments = Table(
    "assessments",
    metadata,
    _event_id(),
    Column("fingerprint", AnyText, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("seed", Text, nullable=False),  # NumPy's seeds may exceed 64 bits
    Column("program_version", AnyText, nullable=False),
    Column("time", UtcTime, nullable=False),
    Column("result", AnyText, nullable=False),
    _part_of("entries"),
)

briefings = Table(
    "briefings",
    metadata,
    _event_id(),
    Column("revision", Integer, primary_key=True),
    Column("part", String(16), primary_key=True),
    Column("fingerprints", Text, nullable=False),
    _part_of("entries"),
)

decisions = Table(
    "decisions",
    metadata,
    _event_id(),
    Column("revision", Integer, primary_key=True),
    Column("choice", AnyText, nullable=False),
    Column("assessment", AnyText, nullable=False),
    _part_of("entries"),
)

staged_files = Table(
    "staged_files",
    metadata,
    Column("token", AnyText, primary_key=True),
    Column("name", AnyText, nullable=False),
    Column("time", UtcTime, nullable=False),
    Column("content", LargeBinary, nullable=False),
)
