"""An event's rows, from a database to an archive and back. A new table of an event is carried with no new code.

Rows are archived as they are stored, and go back through a scratch database at the archive's own schema, which the
migrations then bring up to date.
"""

import base64
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from sqlalchemy import Column, Connection, MetaData, Select, Table, TypeDecorator, insert, select, type_coerce

from dynamo_core.errors import DynamoError

from .. import schema, tables
from ..book import Book, digest_of
from ..database import Database, insert_if_absent
from ..store import Store
from .container import ArchiveError, Manifest, Unpacked, damaged, pack, too_new

ROWS_AT_ONCE = 2000
RESTORED = "~"
"""Put before each restored fingerprint. A checksum is no signature, so another machine's results serve only to show
the past as it was shown; the present verdict is computed afresh from the trials."""
Row = dict[str, Any]


def event_tables(metadata: MetaData = tables.metadata) -> list[Table]:
    """Those whose rows belong to an event, parents first. An account or a token is never keyed by an event."""
    return [table for table in metadata.sorted_tables if "event_id" in table.primary_key.columns]


def write_archive(store: Store, event_id: str, target: IO[bytes], program_version: str) -> Manifest:
    with store.reading(event_id) as book:
        if book.event_id != event_id:
            raise DynamoError(f"An archive holds an event's whole history. Give '{book.event_id}', with no revision.")
    with store.database.reading() as connection:
        # One snapshot of the database, which holds up no writer.
        if store.database.is_sqlite:
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        revision = connection.execute(select(tables.events.c.revision).filter_by(id=event_id)).scalar_one()
        manifest = Manifest(
            marking=Book(connection, event_id, revision).definition()[1].marking,
            event_id=event_id,
            revision=revision,
            schema_version=schema.CURRENT,
            program_version=program_version,
            made=datetime.now(UTC),
        )
        pack(target, manifest, _members(connection, event_id))
    return manifest


def read_archive(store: Store, source: IO[bytes], new_id: str | None, check: Callable[[Store, str], None]) -> str:
    """Restore an event, once `check` has read it from the scratch database. Returns its id here."""
    archive = Unpacked(source)
    manifest = archive.manifest
    event_id = new_id or manifest.event_id
    if manifest.schema_version not in schema.known_versions():
        raise too_new(f"schema {manifest.schema_version[:20]}; this release knows up to {schema.CURRENT}")
    if event_id in dict(store.events()):
        raise ArchiveError(f"cannot be restored as '{event_id}': there is already such an event. Choose another id.")
    with TemporaryDirectory(prefix="dynamo-restore-") as folder:
        path = str(Path(folder) / "scratch.sqlite")
        _rebuild(archive, path, check)
        with (
            closing(Store(path)) as scratch,
            scratch.reading(manifest.event_id) as old,
            store.creating(event_id, "") as new,
        ):
            _copy(old, new)
    return event_id


def _members(connection: Connection, event_id: str) -> Iterator[tuple[str, Iterable[bytes]]]:
    for table in event_tables():
        stored = [_as_stored(column) for column in table.columns if column.name != "event_id"]
        query = select(*stored).where(table.c.event_id == event_id).order_by(*table.primary_key)
        rows = connection.execute(query).mappings()
        yield f"tables/{table.name}.jsonl", (f"{json.dumps(dict(row), default=_as_text)}\n".encode() for row in rows)
    for digest, content in _files(connection, event_id):
        yield f"files/{digest}", [content]


def _files(connection: Connection, event_id: str) -> Iterator[tuple[str, bytes]]:
    files = tables.files
    referring = [key.parent for table in event_tables() for key in table.foreign_keys if key.references(files)]
    queries: list[Select[Any]] = [select(column).where(column.table.c.event_id == event_id) for column in referring]
    for digest in sorted({digest for query in queries for digest in connection.scalars(query) if digest}):
        yield digest, connection.execute(select(files.c.content).filter_by(digest=digest)).scalar_one()


def _as_stored(column: Column[Any]) -> Any:
    kind = column.type.impl_instance if isinstance(column.type, TypeDecorator) else column.type
    return type_coerce(column, kind).label(column.name)


def _as_text(value: datetime | bytes) -> str:
    return value.isoformat() if isinstance(value, datetime) else base64.b64encode(value).decode()


def _cell(column: Column[Any], value: Any) -> Any:
    """SQLite would take anything in any column, and PostgreSQL would not."""
    kind = column.type.python_type
    if isinstance(value, str) and kind in (datetime, bytes):
        return datetime.fromisoformat(value) if kind is datetime else base64.b64decode(value, validate=True)
    if value is not None and type(value) is not kind:
        raise ValueError(column.name)
    return value


def _rebuild(archive: Unpacked, path: str, check: Callable[[Store, str], None]) -> None:
    try:
        _load(archive, path)
        with closing(Store(path)) as scratch:
            check(scratch, archive.manifest.event_id)
            with scratch.database.reading() as connection:
                for table in event_tables():
                    sum(1 for _ in connection.execute(select(table)))  # every text must decode
    except ArchiveError:
        raise
    except DynamoError as error:
        reason = str(error).replace(f"The database {path}", "its ledger").removesuffix(" Nothing was saved.")
        raise damaged(f"the event in it cannot be read ({reason.rstrip('.')})") from None
    except Exception as error:  # rows that were edited can break the readers in any way
        raise damaged("the event in it cannot be read") from error


def _load(archive: Unpacked, path: str) -> None:
    manifest, database, then = archive.manifest, Database(path), MetaData()
    try:
        schema.create_at(database, manifest.schema_version)
        with database.writing() as connection:
            then.reflect(connection)
            members = {f"tables/{table.name}.jsonl": table for table in event_tables(then)}
            if set(archive.names("tables")) != set(members):
                raise damaged(f"its tables are not those of schema {manifest.schema_version}")
            connection.execute(insert(then.tables["events"]).values(id=manifest.event_id, revision=manifest.revision))
            for content in map(archive.content, archive.names("files")):
                insert_if_absent(connection, then.tables["files"], digest=digest_of(content), content=content)
            for name, table in members.items():
                rows = ({key: _cell(table.c[key], value) for key, value in row.items()} for row in archive.rows(name))
                _insert(connection, table, rows, manifest.event_id)
    finally:
        database.engine.dispose()


def _copy(old: Book, new: Book) -> None:
    for digest, content in _files(old.connection, old.event_id):
        insert_if_absent(new.connection, tables.files, digest=digest, content=content)
    for table in event_tables():
        rows = old.connection.execute(select(table).order_by(*table.primary_key)).mappings()
        _insert(new.connection, table, (_distrusted(table, dict(row)) for row in rows), new.event_id)
    new.connection.execute(tables.events.update().filter_by(id=new.event_id).values(revision=old.revision))


def _distrusted(table: Table, row: Row) -> Row:
    if table is tables.assessments:
        row["fingerprint"] = RESTORED + row["fingerprint"]
    if table is tables.briefings:
        row["fingerprints"] = " ".join(RESTORED + fingerprint for fingerprint in row["fingerprints"].split())
    return row


def _insert(connection: Connection, table: Table, rows: Iterator[Row], event_id: str) -> None:
    while some := list(islice(rows, ROWS_AT_ONCE)):
        connection.execute(insert(table), [row | {"event_id": event_id} for row in some])
