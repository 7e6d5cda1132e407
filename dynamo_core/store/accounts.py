"""Accounts, their sessions and tokens, and the server's secret. Passwords, sessions and tokens are held only hashed."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    ForeignKey,
    String,
    Table,
    Text,
    bindparam,
    delete,
    insert,
    select,
    update,
)

from .database import Database, insert_if_absent
from .tables import UtcTime, metadata

accounts = Table(
    "accounts",
    metadata,
    Column("name", String(64), primary_key=True),
    Column("role", String(16), nullable=False),
    Column("disabled", Boolean, nullable=False),
    Column("signed_in", UtcTime),
    Column("password_hash", Text, nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("account", String(64), ForeignKey("accounts.name"), nullable=False),
    Column("used", UtcTime, nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("name", String(64), nullable=False),
    Column("role", String(16), nullable=False),
    Column("account", String(64), ForeignKey("accounts.name"), nullable=False),
    Column("made", UtcTime, nullable=False),
    Column("used", UtcTime),
    Column("revoked", UtcTime),
)

server_secrets = Table(
    "server_secrets",
    metadata,
    Column("purpose", String(16), primary_key=True),
    Column("secret", Text, nullable=False),
)

_ANY_ACCOUNT = select(accounts.c.name).limit(1)
_SECRET = select(server_secrets.c.secret).filter_by(purpose="cookies")
_HOLDER = {
    sessions: select(accounts.c.name, accounts.c.role, sessions.c.used)
    .join_from(sessions, accounts)
    .where(sessions.c.digest == bindparam("digest")),
    tokens: select(tokens.c.name, tokens.c.role, tokens.c.used).where(
        tokens.c.digest == bindparam("digest"), tokens.c.revoked.is_(None)
    ),
}


class Account(NamedTuple):
    name: str
    role: str
    disabled: bool
    signed_in: datetime | None
    password_hash: str


class Token(NamedTuple):
    digest: str
    name: str
    role: str
    account: str
    made: datetime
    used: datetime | None
    revoked: datetime | None


class Holder(NamedTuple):
    """Whom a session or a token stands for."""

    name: str
    role: str
    used: datetime | None


@dataclass(frozen=True)
class Register:
    """The accounts, through one connection."""

    connection: Connection

    def has_accounts(self) -> bool:
        return self.connection.scalar(_ANY_ACCOUNT) is not None

    def secret(self) -> str | None:
        secret: str | None = self.connection.scalar(_SECRET)
        return secret

    def accounts(self) -> dict[str, Account]:
        return {row.name: Account(*row) for row in sorted(self.connection.execute(select(accounts)))}

    def tokens(self) -> list[Token]:
        return [Token(*row) for row in self.connection.execute(select(tokens).order_by(tokens.c.made))]

    def holder(self, kind: Table, digest: str) -> Holder | None:
        row = self.connection.execute(_HOLDER[kind], {"digest": digest}).first()
        return Holder(*row) if row else None

    def note_use(self, kind: Table, digest: str) -> None:
        self.connection.execute(update(kind).filter_by(digest=digest).values(used=_now()))

    def add_account(self, account: Account) -> None:
        self.connection.execute(insert(accounts).values(account._asdict()))

    def change_account(self, name: str, **values: Any) -> None:
        self.connection.execute(update(accounts).filter_by(name=name).values(values))

    def start_session(self, digest: str, account: str) -> None:
        now = _now()
        self.connection.execute(insert(sessions).values(digest=digest, account=account, used=now))
        self.change_account(account, signed_in=now)

    def end_sessions(self, **which: str) -> None:
        self.connection.execute(delete(sessions).filter_by(**which))

    def end_sessions_unused_since(self, time: datetime) -> None:
        self.connection.execute(delete(sessions).where(sessions.c.used < time))

    def add_token(self, token: Token) -> None:
        self.connection.execute(insert(tokens).values(token._asdict()))

    def revoke_tokens(self, **which: str) -> list[str]:
        """The names of those that were still in use."""
        revoking = update(tokens).filter_by(**which, revoked=None).values(revoked=_now())
        return sorted(self.connection.scalars(revoking.returning(tokens.c.name)))


@contextmanager
def reading_register(database: Database) -> Iterator[Register]:
    with database.reading() as connection:
        yield Register(connection)


@contextmanager
def writing_register(database: Database) -> Iterator[Register]:
    """One writer at a time, or two admins could demote each other. The secret's row, made on first use, is the lock."""
    with database.writing() as connection:
        insert_if_absent(connection, server_secrets, purpose="cookies", secret=secrets.token_hex(32))
        connection.execute(_SECRET.with_for_update())
        yield Register(connection)
    database.register_commits += 1


def _now() -> datetime:
    return datetime.now(UTC)
