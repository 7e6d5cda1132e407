"""Accounts and tokens, and who is behind a request. Each answer comes from the database, so all processes agree."""

import re
import secrets
import time
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from threading import Semaphore

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from dynamo_core.errors import DynamoError
from dynamo_core.figures.chart import Table
from dynamo_core.figures.formats import moment
from dynamo_core.roles import ACCOUNT_ROLES, TOKEN_ROLES, Person, Role
from dynamo_core.store import StoreError, digest_of
from dynamo_core.store.accounts import Account, Register, Token, reading_register, sessions, tokens, writing_register

from .ledger import Ledger

__all__ = ["Account", "Accounts", "StoreError", "Token"]

SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 1024
IDLE_LIMIT = timedelta(days=3)
"""A session ends when unused for this long. An open page keeps using it."""
SESSION_USE_NOTED, TOKEN_USE_NOTED = timedelta(hours=1), timedelta(minutes=1)
FIRST_ACCOUNT = "dynamo accounts add NAME --role admin"
HASHER = PasswordHasher()
_HASHING = Semaphore(2)  # each hash takes 64 MB
_NAME = re.compile(r"[a-z0-9][a-z0-9._@-]{0,63}")
POLL_LAG = 2.0  # seconds


class Accounts:
    """An account is never deleted, because its name is in the history of events."""

    def __init__(self, ledger: Ledger) -> None:
        self._database, self._exist = ledger.store.database, False
        self._lately = lru_cache(maxsize=4096)(lambda key, _when: self.of_session(key))

    def exist(self) -> bool:
        """Once true, it stays true."""
        if not self._exist:
            with reading_register(self._database) as register:
                self._exist |= register.has_accounts()
        return self._exist

    def secret(self) -> str:
        """What signs the cookies."""
        with reading_register(self._database) as register:
            if secret := register.secret():
                return secret
        with writing_register(self._database) as register:
            return str(register.secret())

    def all(self) -> list[Account]:
        with reading_register(self._database) as register:
            return list(register.accounts().values())

    def add(self, name: str, role: Role, password: str) -> str:
        name, hashed = _new_name(name), _hashed(password)
        if role not in ACCOUNT_ROLES:
            raise DynamoError(f"An account cannot have the role of {role}.")
        with writing_register(self._database) as register:
            if role is not Role.ADMIN and not register.has_accounts():
                raise DynamoError("The first account must be an admin, who can then add the others. Nothing was added.")
            if name in register.accounts() or any(token.name == name for token in register.tokens()):
                raise _taken(name)
            register.add_account(Account(name, str(role), False, None, hashed))
        return f"Added {name} as {role}."

    def set_role(self, name: str, role: Role) -> str:
        if role not in ACCOUNT_ROLES:
            raise DynamoError(f"An account cannot have the role of {role}.")
        with writing_register(self._database) as register:
            name = _account(register, name).name
            register.change_account(name, role=str(role))
            _keep_an_admin(register, name)
            above = [str(other) for other in TOKEN_ROLES if other > role]
            revoked = [token for other in above for token in register.revoke_tokens(account=name, role=other)]
        return f"The role of {name} is now {role}.{_revoked(revoked)}"

    def set_password(self, name: str, password: str) -> str:
        hashed = _hashed(password)
        with writing_register(self._database) as register:
            name = _account(register, name).name
            register.change_account(name, password_hash=hashed)
            return f"The password of {name} is changed, and their sessions have ended.{_shut_out(register, name)}"

    def disable(self, name: str) -> str:
        with writing_register(self._database) as register:
            name = _account(register, name).name
            register.change_account(name, disabled=True)
            _keep_an_admin(register, name)
            return f"Disabled {name}, whose sessions have ended.{_shut_out(register, name)}"

    def enable(self, name: str) -> str:
        with writing_register(self._database) as register:
            name = _account(register, name).name
            register.change_account(name, disabled=False)
        return f"Enabled {name}."

    def sign_in(self, name: str, password: str) -> str | None:
        """A new session's key, or None. An unknown name takes as long as a wrong password."""
        with reading_register(self._database) as register:
            known = register.accounts()
        account = known.get(folded(name))
        tried = account or next(iter(known.values()), None)
        if not (tried and _matches(tried.password_hash, password) and account):
            return None
        key = secrets.token_urlsafe(32)
        with writing_register(self._database) as register:
            now = _account(register, name)
            if now.disabled or now.password_hash != account.password_hash:
                return None
            register.end_sessions_unused_since(_now() - IDLE_LIMIT)
            register.start_session(_digest(key), account.name)
        return key

    def sign_out(self, key: str) -> None:
        with writing_register(self._database) as register:
            register.end_sessions(digest=_digest(key))

    def of_session(self, key: str) -> Person | None:
        return self._person(key, token=False)

    def of_polling_session(self, key: str) -> Person | None:
        """For the pulse alone, which tells only that something changed. It may lag another process by `POLL_LAG`."""
        return self._lately(key, (time.monotonic() // POLL_LAG, self._database.register_commits))

    def of_token(self, secret: str) -> Person | None:
        return self._person(secret, token=True)

    def tokens(self) -> list[Token]:
        with reading_register(self._database) as register:
            return register.tokens()

    def add_token(self, name: str, role: Role, account: str) -> str:
        """The token itself, which is not kept. It lasts no longer than its account's password."""
        name, secret = _new_name(name), f"dynamo_{secrets.token_urlsafe(32)}"
        if role not in TOKEN_ROLES:
            raise DynamoError("A token's role is viewer or analyst. Nothing was added.")
        with writing_register(self._database) as register:
            owner = _account(register, account)
            if owner.disabled or Role.named(owner.role) < role:
                state = "disabled" if owner.disabled else f"only a {owner.role}"
                raise DynamoError(f"The account {owner.name} is {state}, so it cannot hold this token. Choose another.")
            if name in register.accounts() or any(
                token.name == name and not token.revoked for token in register.tokens()
            ):
                raise _taken(name)
            register.add_token(Token(_digest(secret), name, str(role), owner.name, _now(), None, None))
        return secret

    def revoke_token(self, name: str) -> str:
        with writing_register(self._database) as register:
            if not _NAME.fullmatch(folded(name)) or not register.revoke_tokens(name=folded(name)):
                raise DynamoError(f"There is no token {name!r} in use. Nothing was changed.")
        return f"Revoked the token {folded(name)}."

    def _person(self, secret: str, *, token: bool) -> Person | None:
        """One query, and now and then a note of the use."""
        kind, noted = (tokens, TOKEN_USE_NOTED) if token else (sessions, SESSION_USE_NOTED)
        with reading_register(self._database) as register:
            holder = register.holder(kind, _digest(secret))
        if holder is None:
            return None
        idle = _now() - holder.used if holder.used else noted
        if idle > IDLE_LIMIT and not token:
            return None
        if idle >= noted:
            # On a full disk, people can still read.
            with suppress(StoreError), writing_register(self._database) as register:
                register.note_use(kind, _digest(secret))
        return Person(holder.name, Role.named(holder.role))


def folded(name: str) -> str:
    return name.strip().lower()


def accounts_table(accounts: list[Account]) -> Table:
    rows = [[a.name, a.role, "disabled" if a.disabled else "enabled", when(a.signed_in)] for a in accounts]
    return Table(["Account", "Role", "State", "Last sign-in"], rows)


def tokens_table(listed: list[Token]) -> Table:
    rows = [[t.name, t.role, t.account, "revoked" if t.revoked else "in use", when(t.used)] for t in listed]
    return Table(["Token", "Role", "Account", "State", "Last use"], rows)


def when(time: datetime | None) -> str:
    return moment(time) if time else "never"


def check_password(password: str) -> None:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise DynamoError(
            f"A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters, and this has {len(password):,}. "
            "A few unrelated words make a good one. Nothing was changed."
        )


def _hashed(password: str) -> str:
    check_password(password)
    with _HASHING:
        return HASHER.hash(_bytes(password))


def _matches(hashed: str, password: str) -> bool:
    try:
        with _HASHING:
            return HASHER.verify(hashed, _bytes(password))
    except VerificationError:
        return False


def _bytes(text: str) -> bytes:
    """Keyboards differ in how they compose an accented letter."""
    return unicodedata.normalize("NFKC", text).encode(errors="surrogatepass")


def _digest(secret: str) -> str:
    """256 random bits need no slow hash."""
    return digest_of(_bytes(secret))


def _new_name(name: str) -> str:
    if not _NAME.fullmatch(folded(name)):
        raise DynamoError(
            "A name has 1 to 64 letters (a to z), digits or the marks . _ - @, and starts with a letter or digit. "
            "Nothing was added."
        )
    return folded(name)


def _taken(name: str) -> DynamoError:
    return DynamoError(f"An account or a token is already named {name}. Choose another name. Nothing was added.")


def _account(register: Register, name: str) -> Account:
    if account := register.accounts().get(folded(name)):
        return account
    hint = "" if register.has_accounts() else f" Add the first with: {FIRST_ACCOUNT}"
    raise DynamoError(f"There is no account {name!r}. Nothing was changed.{hint}")


def _keep_an_admin(register: Register, name: str) -> None:
    if not any(account.role == str(Role.ADMIN) and not account.disabled for account in register.accounts().values()):
        raise DynamoError(f"{name} is the last admin. Make someone else an admin first. Nothing was changed.")


def _shut_out(register: Register, name: str) -> str:
    register.end_sessions(account=name)
    return _revoked(register.revoke_tokens(account=name))


def _revoked(names: list[str]) -> str:
    return f" Tokens revoked: {', '.join(names)}." if names else ""


def _now() -> datetime:
    return datetime.now(UTC)
