"""Connections and transactions that behave alike on SQLite and PostgreSQL, and their failures in plain words."""

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import platformdirs
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, exc, make_url

from dynamo_core.errors import DynamoError

BUSY_SECONDS = 60
CONNECT_SECONDS = 10
_FORMS = "Give the path of an SQLite file, or a URL like postgresql://USER:PASSWORD@HOST:5432/DATABASE."
# With no overflow, which is closed after each use: a crowd would have PostgreSQL start a process for each request.
_POOL = {"pool_size": 30, "max_overflow": 0, "hide_parameters": True}


class StoreError(DynamoError):
    """The database cannot be used. The text never shows a password."""


def default_path() -> Path:
    return Path(platformdirs.user_data_dir("dynamo-te", appauthor=False)) / "dynamo.sqlite"


class Database:
    def __init__(self, db: str | None) -> None:
        self._url = _url(db)
        self.is_sqlite = self._url.get_backend_name() == "sqlite"
        self.place = str(self._url.database) if self.is_sqlite else _server(self._url)
        self.engine = _sqlite_engine(self._url) if self.is_sqlite else _postgresql_engine(self._url)
        self.commits = 0
        """It changes whenever this process has written."""
        self.register_commits = 0
        """Likewise, for accounts, sessions and tokens alone."""
        self._turn = Lock()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except exc.TimeoutError:
            raise self._busy() from None
        except exc.DBAPIError as error:
            raise StoreError(self._explain(error.orig)) from None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction. On SQLite it holds the write lock from the start, so that what it reads stays true."""
        with self._in_turn(), self.reading() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # A writer that waited for an event's lock must then see what the last holder stored.
                connection.execution_options(isolation_level="READ COMMITTED")
            yield connection
            connection.commit()
            self.commits += 1

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        """SQLite's own waiting is by naps of up to 0.1 s, in no order. Within a process, writers queue here."""
        if self.is_sqlite and not self._turn.acquire(timeout=BUSY_SECONDS):
            raise self._busy()
        try:
            yield
        finally:
            if self.is_sqlite:
                self._turn.release()

    def _busy(self) -> StoreError:
        return StoreError(f"The database {self.place} is busy with other work. Try again in a moment.")

    def use_write_ahead_log(self) -> None:
        """Let SQLite's readers go on while someone writes. The setting stays in the file."""
        deadline = time.monotonic() + BUSY_SECONDS
        with self.reading() as connection:
            while self.is_sqlite:
                try:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
                    return
                except exc.OperationalError as error:
                    # This pragma can fail at once, ignoring the busy timeout, when two processes start together.
                    if not _code(error.orig).startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                        raise
                    time.sleep(0.02)

    def _explain(self, error: BaseException | None) -> str:
        code, place = _code(error), f"The database {self.place}"
        detail = " ".join(str(error).split("\n")[0].split()).rstrip(".")
        for secret in (self._url.password, *self._url.normalized_query.get("password", ())):
            detail = re.sub(rf"(?<!\w){re.escape(str(secret))}(?!\w)", "***", detail) if secret else detail
        if code in ("SQLITE_FULL", "53100"):
            return f"{place} has no room left on its disk. Nothing was saved. Free some space, then try again."
        if code == "SQLITE_NOTADB":
            return f"{self.place} is not a Dynamo database, and was left as it is. Give another path."
        if code.startswith("SQLITE_BUSY"):
            return f"{place} is locked by another program. Nothing was saved. Try again in a moment."
        if code.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_IOERR")):
            return f"{place} cannot be used ({detail}). Check that it is a file you may write to, on a disk with room."
        if code.startswith("SQLITE_CORRUPT"):
            return f"{place} is damaged ({detail}). Restore it from a backup."
        if not self.is_sqlite and (not code or code.startswith(("08", "57P"))):
            remedy = "Check that the server is running, and the address, database name, user and password."
            return f"{place} cannot be reached ({detail}). {remedy}"
        return f"{place} refused the request ({detail}). Nothing was saved."


def insert_if_absent(connection: Connection, table: Table, **values: Any) -> bool:
    """Insert a row unless its key is taken, even by a transaction still under way. Says whether it was inserted."""
    if connection.dialect.name == "sqlite":
        from sqlalchemy.dialects import sqlite

        statement: Any = sqlite.insert(table)
    else:
        from sqlalchemy.dialects import postgresql

        statement = postgresql.insert(table)
    statement = statement.values(values).on_conflict_do_nothing().execution_options(preserve_rowcount=True)
    return connection.execute(statement).rowcount == 1


def _code(error: BaseException | None) -> str:
    return getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None) or ""


def _url(db: str | None) -> URL:
    if not db:
        return _sqlite_url(str(default_path()))
    if not re.search(r"://|^postgres(ql)?:|\b(password|dbname)\s*=", db):
        return _sqlite_url(db)
    try:
        url = make_url(db)
    except (exc.ArgumentError, ValueError):
        raise StoreError(f"The database address is not understood. {_FORMS}") from None
    if url.get_backend_name() == "sqlite":
        return _sqlite_url(url.database or "")
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise StoreError(f"Dynamo does not work with '{url.get_backend_name()}' databases. {_FORMS}")
    if "@" in f"{url.host}{url.database}":
        raise StoreError("The database address has more than one '@'. In a password, write '@' as %40.")
    return url.set(drivername="postgresql+psycopg")


def _sqlite_url(path: str) -> URL:
    if path in ("", ":memory:") or "\0" in path:
        raise StoreError(f"The database must be kept in a file. {_FORMS}")
    return URL.create("sqlite", database=str(Path(path).expanduser().absolute()))


def _server(url: URL) -> str:
    host = url.host or url.query.get("host") or "this machine"
    return f"'{url.database or url.username or ''}' on {host}{f':{url.port}' if url.port else ''}"


def _sqlite_engine(url: URL) -> Engine:
    folder = Path(str(url.database)).parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(f"The database's folder {folder} cannot be made ({error.strerror}). Give another.") from None
    # With no isolation level the driver starts no transactions of its own, so BEGIN also covers schema changes.
    engine = create_engine(url, connect_args={"timeout": BUSY_SECONDS, "isolation_level": None}, **_POOL)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = FULL")

    return engine


def _postgresql_engine(url: URL) -> Engine:
    settings = {"connect_timeout": str(CONNECT_SECONDS), "client_encoding": "utf8", **url.query}
    try:
        # Reading needs no transaction, which would double the round trips.
        return create_engine(url.set(query=settings), isolation_level="AUTOCOMMIT", pool_pre_ping=True, **_POOL)
    except ImportError:
        remedy = 'Install it with: pip install "dynamo-te[postgres]"'
        raise StoreError(f"PostgreSQL needs the psycopg driver, which is not installed. {remedy}") from None
    except exc.ArgumentError:
        raise StoreError(f"The database address is not understood. {_FORMS}") from None
