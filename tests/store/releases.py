"""The databases that releases left, in `released/`: loading them, and reading any database's rows as they are."""

import gzip
import json
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import MetaData, insert, select

from dynamo_core.store import schema
from dynamo_core.store.database import Database

FOLDER = Path(__file__).parent / "released"
SCHEMAS = sorted(path.parent.name for path in FOLDER.glob("*/ledger.db.gz"))


def said(version):
    return json.loads(gzip.decompress((FOLDER / version / "said.json.gz").read_bytes()))


def load(version, db):
    """Fill an empty database, and upgrade nothing: SQLite gets the release's own file, and PostgreSQL its rows."""
    content = gzip.decompress((FOLDER / version / "ledger.db.gz").read_bytes())
    with _opened(db) as database, tempfile.TemporaryDirectory() as scratch:
        path = Path(db) if database.is_sqlite else Path(scratch) / "ledger.sqlite"
        path.write_bytes(content)
        if not database.is_sqlite:
            schema.create_at(database, version)
            with _opened(str(path)) as source, source.reading() as old, database.writing() as new:
                for table in _tables(old):
                    if table.name != schema.VERSION_TABLE and (rows := old.execute(select(table)).mappings().all()):
                        new.execute(insert(table), rows)


def rows_of(db):
    with _opened(db) as database, database.reading() as connection:
        return {table.name: Counter(map(tuple, connection.execute(select(table)))) for table in _tables(connection)}


def _tables(connection):
    found = MetaData()
    found.reflect(connection)
    return found.sorted_tables


@contextmanager
def _opened(db):
    database = Database(db)
    try:
        yield database
    finally:
        database.engine.dispose()
