from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from typer.testing import CliRunner

from dynamo_core.cli import app as command
from dynamo_core.errors import DynamoError
from dynamo_core.roles import Person, Role
from dynamo_core.service.accounts import Accounts
from dynamo_core.store.tables import metadata
from tests.web.people import PASSWORD


def test_an_accounts_life(ledger):
    accounts = Accounts(ledger)
    with pytest.raises(DynamoError, match="first account must be an admin"):
        accounts.add("viewer", Role.VIEWER, PASSWORD)
    assert not accounts.exist()
    accounts.add("admin", Role.ADMIN, PASSWORD)
    accounts.add("Analyst", Role.ANALYST, "caf\u00e9 \0 and more words")
    key = accounts.sign_in("analyst", "cafe\u0301 \0 and more words")
    posting, reading = (accounts.add_token(f"{role}-token", role, "analyst") for role in (Role.ANALYST, Role.VIEWER))
    assert accounts.of_token(posting) == Person("analyst-token", Role.ANALYST)
    assert [token.used is not None for token in accounts.tokens()] == [True, False]
    assert (accounts.of_token(key), accounts.of_session(posting)) == (None, None)
    with ledger.store.database.reading() as connection:
        stored = str([connection.execute(table.select()).all() for table in metadata.tables.values()])
    assert "$argon2id$" in stored
    assert not any(secret in stored for secret in (PASSWORD, key, posting))

    assert accounts.set_role("analyst", Role.VIEWER).endswith("Tokens revoked: analyst-token.")
    assert (accounts.of_session(key).role, accounts.of_token(posting)) == (Role.VIEWER, None)
    assert accounts.of_token(reading)
    accounts.disable("analyst")
    accounts.enable("analyst")
    assert (accounts.of_session(key), accounts.of_token(reading)) == (None, None)


def test_two_admins_cannot_remove_each_other(ledger):
    accounts, names = Accounts(ledger), [f"admin-{n}" for n in range(6)]
    for name in names:
        accounts.add(name, Role.ADMIN, PASSWORD)

    def remove(name):
        with suppress(DynamoError):
            return accounts.disable(name) if name < "admin-3" else accounts.set_role(name, Role.VIEWER)

    with ThreadPoolExecutor(len(names)) as pool:
        assert list(pool.map(remove, names)).count(None) == 1
    assert sum(account.role == "admin" and not account.disabled for account in accounts.all()) == 1


def test_mistakes_are_explained(accounts):
    accounts.add_token("range", Role.VIEWER, "admin")
    for message, action, *arguments in (
        ("12 to 1,024 characters", accounts.add, "other", Role.VIEWER, "eleven char"),
        ("A name has", accounts.add, "two words", Role.VIEWER, PASSWORD),
        ("already named admin", accounts.add, "ADMIN", Role.VIEWER, PASSWORD),
        ("already named range", accounts.add, "range", Role.VIEWER, PASSWORD),
        ("already named range", accounts.add_token, "range", Role.VIEWER, "admin"),
        ("already named director", accounts.add_token, "director", Role.VIEWER, "admin"),
        ("viewer or analyst", accounts.add_token, "other", Role.ADMIN, "admin"),
        ("only a viewer", accounts.add_token, "other", Role.ANALYST, "viewer"),
        ("no token", accounts.revoke_token, "other"),
        ("no account", accounts.disable, "other"),
        ("last admin", accounts.disable, "admin"),
        ("last admin", accounts.set_role, "admin", Role.DIRECTOR),
    ):
        with pytest.raises(DynamoError, match=message):
            action(*arguments)


def test_the_commands(workspace):
    def dynamo(line, typed=None):
        arguments = [*line.split(), "--db", workspace.ledger.store.database.place]
        return CliRunner().invoke(command, arguments, typed, catch_exceptions=False).stdout

    accounts = Accounts(workspace.ledger)
    assert "everyone must sign in" in dynamo("accounts add admin", f"{PASSWORD}\r\n")
    assert dynamo("accounts add other", PASSWORD) == "Added other as viewer.\n"
    assert accounts.sign_in("admin", PASSWORD)
    dynamo("accounts role other analyst")
    dynamo("accounts password other", "a second password\n")
    token = dynamo("tokens add range --role analyst --account other").strip()
    assert accounts.of_token(token) == Person("range", Role.ANALYST)
    dynamo("tokens revoke range")
    assert "revoked" in dynamo("tokens list")
    dynamo("accounts disable other")
    assert dynamo("accounts list").split()[-4:] == ["other", "analyst", "disabled", "never"]
    dynamo("accounts enable other")
    assert accounts.sign_in("other", "a second password")
