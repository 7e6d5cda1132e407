"""Bringing a database to the current schema, or refusing it."""

from threading import Lock
from typing import TYPE_CHECKING

from sqlalchemy import Connection, column, func, inspect, select, table

from dynamo_core.paths import ROOT

from . import accounts, postings  # noqa: F401  (their tables belong to the schema)
from .database import Database, StoreError

if TYPE_CHECKING:
    from alembic.config import Config

CURRENT = "0003"
"""The newest migration. Naming it here saves importing Alembic at every start."""
VERSION_TABLE = "dynamo_schema"
"""Not Alembic's usual name, so that another program's database is not taken for a newer Dynamo's."""
_MIGRATION_LOCK = 0x44594E414D4F
_ALEMBIC_IN_USE = Lock()  # Alembic keeps the running migration in module globals


def make_current(database: Database) -> None:
    with database.reading() as connection:
        version = _version(connection, database.place)
    if version != CURRENT:
        with _ALEMBIC_IN_USE, database.writing() as connection:
            if not database.is_sqlite:
                connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            _upgrade(connection, database.place)
    database.use_write_ahead_log()


def create_at(database: Database, version: str) -> None:
    """Give an empty database an earlier schema, to hold the rows of an archive that was made then."""
    with _ALEMBIC_IN_USE, database.writing() as connection:
        _upgrade(connection, database.place, version)


def known_versions() -> set[str]:
    from alembic.script import ScriptDirectory

    return {script.revision for script in ScriptDirectory.from_config(alembic_config()).walk_revisions()}


def alembic_config() -> "Config":
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(ROOT / "migrations").replace("%", "%%"))
    return config


def _version(connection: Connection, place: str) -> str | None:
    names = inspect(connection).get_table_names()
    if VERSION_TABLE in names:
        return connection.scalar(select(table(VERSION_TABLE, column("version_num"))))
    if names:
        raise StoreError(
            f"The database {place} is not Dynamo's: it holds other tables, such as '{names[0]}'. "
            "It was left as it is. Give a new file or an empty database."
        )
    return None


def _upgrade(connection: Connection, place: str, target: str = "head") -> None:
    from alembic import command

    config = alembic_config()
    version = _version(connection, place)
    if version is not None and version not in known_versions():
        raise StoreError(
            f"The database {place} was written by a newer release of Dynamo (schema {version}; this release knows "
            f"up to {CURRENT}). It was left as it is. To open it, upgrade Dynamo to the release that wrote it."
        )
    config.attributes["connection"] = connection
    command.upgrade(config, target)
